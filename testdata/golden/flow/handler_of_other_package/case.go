// Package handlerofotherpackage shows that a TCP server wraps conns and calls a handler interface.
//
//golden:kernel=none
package handlerofotherpackage

import (
	"io"
	"net"
	"os"

	"golden/flow/handler_of_other_package/tcpd"
	"golden/rig"
)

type sender struct{ path string }

func (s sender) ServeConn(c net.Conn) {
	f, err := os.Open(s.path)
	if err != nil {
		return
	}
	defer f.Close()
	io.Copy(c, f)
}

func Run(e rig.Env) error {
	s := &tcpd.Server{Addr: e.Pull, Handler: sender{e.File}}
	return s.ListenAndServe()
}
