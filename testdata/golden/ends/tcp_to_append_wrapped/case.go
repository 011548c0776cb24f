// Package tcptoappendwrapped appends a TCP stream to a file through a counting
// writer. File.ReadFrom would not splice into an O_APPEND file anyway.
//
//golden:kernel=none
package tcptoappendwrapped

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type tally struct {
	w     io.Writer
	total int64
}

func (t *tally) Write(p []byte) (int, error) {
	n, err := t.w.Write(p)
	t.total += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	out, err := os.OpenFile(e.Out, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer out.Close()
	t := &tally{w: out}
	n, err := io.Copy(t, src)
	fmt.Println(n, t.total)
	return err
}
