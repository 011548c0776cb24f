// Package idletimeoutrelay pushes the read deadline forward before every
// Read, which costs the relay its splice. One forwarded copy would turn the
// idle timeout into a limit on the whole transfer.
//
//golden:kernel=none
package idletimeoutrelay

import (
	"fmt"
	"io"
	"net"
	"time"

	"golden/rig"
)

type idleReader struct {
	conn net.Conn
	idle time.Duration
}

func (r idleReader) Read(p []byte) (int, error) {
	if err := r.conn.SetReadDeadline(time.Now().Add(r.idle)); err != nil {
		return 0, err
	}
	return r.conn.Read(p)
}

func Run(e rig.Env) error {
	upstream, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer upstream.Close()
	downstream, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer downstream.Close()
	n, err := io.Copy(downstream, idleReader{upstream, time.Minute}) // want `^hidden: idleReader has no WriteTo method`
	fmt.Println(n)
	return err
}
