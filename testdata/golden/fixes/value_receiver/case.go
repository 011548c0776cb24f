// Package value_receiver passes a counting writer by value, with the count
// behind a pointer. A ReadFrom with a pointer receiver would not be in its
// method set.
//
//golden:kernel=none fix=yes
package value_receiver

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type tap struct {
	w io.Writer
	n *int64
}

func (t tap) Write(p []byte) (int, error) {
	n, err := t.w.Write(p)
	*t.n += int64(n)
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

	var sent int64
	_, err = io.Copy(tap{conn, &sent}, f) // want `hidden: tap has no ReadFrom.*sendfile`
	fmt.Println(sent)
	return err
}
