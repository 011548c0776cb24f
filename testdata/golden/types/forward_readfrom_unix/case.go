// Package forwardreadfromunix forwards ReadFrom to a Unix socket. By then the
// file has hidden its own WriteTo and the socket has no ReadFrom, so only a
// SyscallConn method would keep sendfile.
//
//golden:kernel=none fix=yes
package forwardreadfromunix

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type agentConn struct{ net.Conn }

func (a agentConn) ReadFrom(r io.Reader) (int64, error) { return io.Copy(a.Conn, r) }

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	conn, err := net.Dial("unix", e.UnixSink)
	if err != nil {
		return err
	}
	defer conn.Close()
	n, err := io.Copy(agentConn{conn}, f) // want `hidden: agentConn hides the Unix socket.*sendfile`
	fmt.Println(n)
	return err
}
