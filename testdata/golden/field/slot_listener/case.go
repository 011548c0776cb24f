// Package slotlistener caps the number of open connections. Its connection
// type overrides only Close, but that hides ReadFrom from the HTTP server.
//
//golden:kernel=none fix=unsafe
package slotlistener

import (
	"net"
	"net/http"
	"sync"

	"golden/rig"
)

type slotListener struct {
	net.Listener
	slots chan struct{}
}

func (l *slotListener) Accept() (net.Conn, error) {
	l.slots <- struct{}{}
	c, err := l.Listener.Accept()
	if err != nil {
		<-l.slots
		return nil, err
	}
	return &slotConn{Conn: c, free: sync.OnceFunc(func() { <-l.slots })}, nil // want `hidden: \*slotConn has no ReadFrom.*sendfile`
}

type slotConn struct {
	net.Conn
	free func()
}

func (c *slotConn) Close() error {
	defer c.free()
	return c.Conn.Close()
}

func Run(e rig.Env) error {
	ln, err := net.Listen("tcp", e.HTTP)
	if err != nil {
		return err
	}
	srv := &http.Server{Handler: http.FileServer(http.Dir(e.Dir))}
	return srv.Serve(&slotListener{Listener: ln, slots: make(chan struct{}, 64)})
}
