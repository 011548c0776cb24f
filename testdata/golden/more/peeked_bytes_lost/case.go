// Package peeked_bytes_lost serves sniffed bytes in Read, but the promoted
// WriteTo drops them.
//
//golden:kernel=splice
package peeked_bytes_lost

import (
	"bufio"
	"io"
	"net"

	"golden/rig"
)

type peeked struct {
	*net.TCPConn
	r *bufio.Reader
}

func (p peeked) Read(b []byte) (int, error) { return p.r.Read(b) }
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
	p := peeked{client.(*net.TCPConn), bufio.NewReader(client)} // want `bypass: .*WriteTo method of peeked .*round its Read`
	if _, err := p.r.Peek(1); err != nil {
		return err
	}
	_, err = io.Copy(conn, p)
	return err
}
