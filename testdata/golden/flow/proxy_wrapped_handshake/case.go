// Package proxy_wrapped_handshake is a two-way TCP proxy with one relay
// function. A wrapper is used for the handshake only, and the relay gets the
// bare connections and splices.
//
//golden:kernel=splice
package proxy_wrapped_handshake

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"golden/rig"
)

type handshake struct {
	net.Conn
	sent int
}

func (h *handshake) Write(p []byte) (int, error) {
	n, err := h.Conn.Write(p)
	h.sent += n
	return n, err
}

func announce(c net.Conn) error {
	_, err := io.Copy(c, strings.NewReader("TUNNEL\r\n"))
	return err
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
	client, err := ln.Accept()
	if err != nil {
		return err
	}
	defer client.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	backend := &handshake{Conn: conn}
	if err := announce(backend); err != nil {
		return err
	}
	fmt.Println("handshake", backend.sent)
	done := make(chan error)
	go relay(backend.Conn, client, done)
	go relay(client, backend.Conn, done)
	return errors.Join(<-done, <-done)
}
