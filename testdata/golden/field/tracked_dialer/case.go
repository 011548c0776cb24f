// Package trackeddialer dials through a function that counts each
// connection's traffic. The counting type embeds net.Conn, which has no
// ReadFrom or WriteTo, so the tunnel loses splice.
//
//golden:kernel=none fix=yes
package trackeddialer

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

type tracked struct {
	net.Conn
	rx, tx int64
}

func (t *tracked) Read(p []byte) (int, error) {
	n, err := t.Conn.Read(p)
	t.rx += int64(n)
	return n, err
}

func (t *tracked) Write(p []byte) (int, error) {
	n, err := t.Conn.Write(p)
	t.tx += int64(n)
	return n, err
}

func dial(addr string) (*tracked, error) {
	c, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &tracked{Conn: c}, nil // want `hidden: \*tracked has no ReadFrom or WriteTo.*splice`
}

func Run(e rig.Env) error {
	from, err := dial(e.Source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := dial(e.Sink)
	if err != nil {
		return err
	}
	defer to.Close()
	_, err = io.Copy(to, from)
	fmt.Println(from.rx, from.tx, to.rx, to.tx)
	return err
}
