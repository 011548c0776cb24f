// Package bothendsforward relays between two wrapped connections that forward
// WriteTo and ReadFrom. Each method peels off its own side.
//
//golden:kernel=splice
package bothendsforward

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

type tagged struct {
	net.Conn
	tag string
}

func (t tagged) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, t.Conn) }

func (t tagged) ReadFrom(r io.Reader) (int64, error) { return io.Copy(t.Conn, r) }

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	from, to := tagged{src, "origin"}, tagged{conn, "edge"}
	n, err := io.Copy(to, from)
	fmt.Println(from.tag, to.tag, n)
	return err
}
