// Package peeked_bytes peeks at a connection and then reads it through a
// wrapper that drains the buffer first. Forwarding to the embedded connection
// would splice but drop the buffered bytes.
//
//golden:kernel=none fix=yes
package peeked_bytes

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type peeked struct {
	net.Conn
	buf *bufio.Reader
}

func (p peeked) Read(b []byte) (int, error) { return p.buf.Read(b) }

func Run(e rig.Env) error {
	conn, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer conn.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()

	p := peeked{conn, bufio.NewReader(conn)} // want `hidden: peeked has no WriteTo.*splice`
	magic, err := p.buf.Peek(4)
	if err != nil {
		return err
	}
	fmt.Printf("magic %x\n", magic)
	n, err := io.Copy(out, p)
	fmt.Println(n)
	return err
}
