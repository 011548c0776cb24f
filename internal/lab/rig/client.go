package rig

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// visit plays the client of a program that listens on one of its addresses.
// It returns when that is done, or when ctx ends with nobody listening.
func (p *peers) visit(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(5 * time.Millisecond):
		}
		for _, addr := range []string{p.env.HTTP, p.env.Pull, p.env.Push} {
			conn, err := net.Dial("tcp", addr)
			if err != nil {
				continue
			}
			defer conn.Close()
			if err := p.talk(addr, conn.(*net.TCPConn)); err != nil {
				return fmt.Errorf("its client: %w", err)
			}
			return nil
		}
	}
}

func (p *peers) talk(addr string, conn *net.TCPConn) error {
	in := bufio.NewReader(conn)
	switch addr {
	case p.env.Push:
		// An echo would block if nobody read, and a program may hang up early.
		go func() {
			_, _ = conn.Write(p.payload)
			_ = conn.CloseWrite()
		}()
	case p.env.HTTP:
		const request = "GET /" + payloadName + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
		if _, err := io.WriteString(conn, request); err != nil {
			return err
		}
		reply, err := http.ReadResponse(in, nil)
		if err != nil {
			return err
		}
		p.record(fmt.Sprintf("reply %s, type %q, encoding %q, length %d", reply.Status,
			reply.Header.Get("Content-Type"), reply.Header.Get("Content-Encoding"), reply.ContentLength), p.drain(reply.Body))
	}
	p.record("client", p.drain(in))
	return nil
}
