// Package sniffedconn peeks at a connection and then relays it through a type
// that only has Read, losing splice. Copying from the embedded connection
// instead would drop the buffered bytes.
//
//golden:kernel=none fix=yes
package sniffedconn

import (
	"bufio"
	"fmt"
	"io"
	"net"

	"golden/rig"
)

// sniffed is a connection whose first bytes have been looked at.
type sniffed struct {
	net.Conn
	br *bufio.Reader
}

func (s *sniffed) Read(p []byte) (int, error) { return s.br.Read(p) }

func sniff(c net.Conn) (net.Conn, error) {
	br := bufio.NewReader(c)
	head, err := br.Peek(6)
	if err != nil {
		return nil, err
	}
	fmt.Println("has preamble:", string(head) == "PROXY ")
	return &sniffed{Conn: c, br: br}, nil // want `hidden: \*sniffed has no WriteTo.*splice`
}

func Run(e rig.Env) error {
	ln, err := net.Listen("tcp", e.Push)
	if err != nil {
		return err
	}
	defer ln.Close()
	raw, err := ln.Accept()
	if err != nil {
		return err
	}
	defer raw.Close()
	client, err := sniff(raw)
	if err != nil {
		return err
	}
	backend, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer backend.Close()
	n, err := io.Copy(backend, client)
	fmt.Println(n)
	return err
}
