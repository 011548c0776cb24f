// Package by_hand_prefix sends the bytes that a sniffer holds, and then hands
// on the copy.
//
//golden:kernel=splice
package by_hand_prefix

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func (c *sniffed) WriteTo(w io.Writer) (int64, error) {
	head, err := c.prefix.WriteTo(w) // a bytes.Buffer, which keeps what w does not take
	if err != nil {
		return head, err
	}
	n, err := io.Copy(w, c.Conn)
	return head + n, err
}

type sniffed struct {
	net.Conn
	prefix bytes.Buffer
}

func (c *sniffed) Read(p []byte) (int, error) {
	if c.prefix.Len() > 0 {
		return c.prefix.Read(p)
	}
	return c.Conn.Read(p)
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	c := &sniffed{Conn: src}
	if _, err := io.CopyN(&c.prefix, src, 8); err != nil {
		return err
	}
	n, err := io.Copy(out, c)
	if err == nil && n != e.Size {
		return fmt.Errorf("copied %d of %d bytes", n, e.Size)
	}
	return err
}
