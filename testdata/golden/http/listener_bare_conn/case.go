// Package listenerbareconn wraps the listener to turn on keep-alives, but
// returns each connection bare.
//
//golden:kernel=sendfile
package listenerbareconn

import (
	"net"
	"net/http"

	"golden/rig"
)

type keepAliveListener struct{ *net.TCPListener }

func (l keepAliveListener) Accept() (net.Conn, error) {
	c, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	_ = c.SetKeepAlive(true)
	return c, nil
}

func Run(e rig.Env) error {
	ln, err := net.Listen("tcp", e.HTTP)
	if err != nil {
		return err
	}
	return http.Serve(keepAliveListener{ln.(*net.TCPListener)}, http.FileServer(http.Dir(e.Dir)))
}
