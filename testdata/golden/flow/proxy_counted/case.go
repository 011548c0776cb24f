// Package proxy_counted is a two-way TCP proxy with one relay function. The
// client side is wrapped to count traffic, so neither direction is spliced.
//
//golden:kernel=none
package proxy_counted

import (
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"

	"golden/rig"
)

type countedConn struct {
	net.Conn
	in, out atomic.Int64
}

func (c *countedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.in.Add(int64(n))
	return n, err
}

func (c *countedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.out.Add(int64(n))
	return n, err
}

func relay(dst, src net.Conn, done chan<- error) {
	_, err := io.Copy(dst, src)
	if hc, ok := dst.(interface{ CloseWrite() error }); ok {
		hc.CloseWrite()
	}
	done <- err
}

func Run(e rig.Env) error {
	ln, err := net.Listen("tcp", e.Push)
	if err != nil {
		return err
	}
	defer ln.Close()
	conn, err := ln.Accept()
	if err != nil {
		return err
	}
	defer conn.Close()
	backend, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer backend.Close()

	client := &countedConn{Conn: conn} // want `hidden: \*countedConn has no ReadFrom or WriteTo.*splice`
	done := make(chan error)
	go relay(backend, client, done)
	go relay(client, backend, done)
	err = errors.Join(<-done, <-done)
	fmt.Println("in", client.in.Load(), "out", client.out.Load())
	return err
}
