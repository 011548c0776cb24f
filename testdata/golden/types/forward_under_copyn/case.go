// Package forwardundercopyn has a correct forwarding WriteTo, but is read with
// io.CopyN. The limit has no WriteTo, so the method is never consulted.
//
//golden:kernel=none
package forwardundercopyn

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

type upstream struct {
	net.Conn
	forwarded bool
}

func (u *upstream) WriteTo(w io.Writer) (int64, error) {
	u.forwarded = true
	return io.Copy(w, u.Conn)
}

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
	u := &upstream{Conn: src} // want `hidden: \*upstream hides the .*splice`
	n, err := io.CopyN(conn, u, e.Size)
	fmt.Println(n, u.forwarded)
	return err
}
