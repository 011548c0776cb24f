// Package closure_wraps_afterwards runs a closure while its captured
// destination is the bare connection, and wraps that variable only
// afterwards, for a trailer.
//
//golden:kernel=sendfile
package closure_wraps_afterwards

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type trailer struct {
	w    io.Writer
	size int64
}

func (t *trailer) Write(p []byte) (int, error) {
	n, err := t.w.Write(p)
	t.size += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	var dst io.Writer = conn
	send := func() (int64, error) { return io.Copy(dst, f) }
	n, err := send()
	if err != nil {
		return err
	}
	t := &trailer{w: conn}
	dst = t
	_, err = fmt.Fprintf(dst, "\nend %d\n", n)
	fmt.Println(n, t.size)
	return err
}
