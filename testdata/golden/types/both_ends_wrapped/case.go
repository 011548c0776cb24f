// Package bothendswrapped relays between two connections that are each inside
// a counting wrapper. Splice needs both of them to forward.
//
//golden:kernel=none fix=yes
package bothendswrapped

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

type link struct {
	net.Conn
	rx, tx int64
}

func (l *link) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	l.rx += int64(n)
	return n, err
}

func (l *link) Write(p []byte) (int, error) {
	n, err := l.Conn.Write(p)
	l.tx += int64(n)
	return n, err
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
	from, to := &link{Conn: src}, &link{Conn: conn} // want `hidden: \*link has no WriteTo.*splice` `hidden: \*link has no ReadFrom.*splice`
	n, err := io.Copy(to, from)
	fmt.Println(n, from.rx, to.tx)
	return err
}
