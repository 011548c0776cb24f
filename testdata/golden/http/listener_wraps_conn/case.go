// Package listenerwrapsconn caps open connections with a listener that wraps
// each one to release its slot. The server finds no ReadFrom on the wrapper.
//
//golden:kernel=none fix=unsafe
package listenerwrapsconn

import (
	"net"
	"net/http"
	"sync"

	"golden/rig"
)

type cappedListener struct {
	net.Listener
	slots chan struct{}
}

func (l cappedListener) Accept() (net.Conn, error) {
	l.slots <- struct{}{}
	c, err := l.Listener.Accept()
	if err != nil {
		<-l.slots
		return nil, err
	}
	return &slotConn{Conn: c, release: sync.OnceFunc(func() { <-l.slots })}, nil // want `hidden: \*slotConn has no ReadFrom.*sendfile`
}

type slotConn struct {
	net.Conn
	release func()
}

func (c *slotConn) Close() error {
	defer c.release()
	return c.Conn.Close()
}

func Run(e rig.Env) error {
	ln, err := net.Listen("tcp", e.HTTP)
	if err != nil {
		return err
	}
	capped := cappedListener{Listener: ln, slots: make(chan struct{}, 64)}
	return http.Serve(capped, http.FileServer(http.Dir(e.Dir)))
}
