// Package unwrap_loop peels every layer off a connection through an Unwrap
// method before the copy, so the download is spliced.
//
//golden:kernel=splice
package unwrap_loop

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type tagged struct {
	net.Conn
	tag string
}

func (t tagged) Unwrap() net.Conn { return t.Conn }

func bare(c net.Conn) net.Conn {
	for {
		u, ok := c.(interface{ Unwrap() net.Conn })
		if !ok {
			return c
		}
		c = u.Unwrap()
	}
}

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

	conn = tagged{tagged{conn, "east"}, "backup"}
	n, err := io.Copy(out, bare(conn))
	fmt.Println(n)
	return err
}
