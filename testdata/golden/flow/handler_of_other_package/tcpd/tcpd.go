package tcpd

import (
	"net"
	"sync"
)

type Handler interface{ ServeConn(net.Conn) }
type Server struct {
	Addr    string
	Handler Handler
}

type onceConn struct {
	net.Conn
	once sync.Once
}

func (c *onceConn) Close() (err error) { c.once.Do(func() { err = c.Conn.Close() }); return }
func (s *Server) ListenAndServe() error {
	ln, err := net.Listen("tcp", s.Addr)
	if err != nil {
		return err
	}
	for {
		c, err := ln.Accept()
		if err != nil {
			return err
		}
		go s.serve(&onceConn{Conn: c}) // want `hidden: \*tcpd\.onceConn has no ReadFrom method`
	}
}

func (s *Server) serve(c net.Conn) { defer c.Close(); s.Handler.ServeConn(c) }
