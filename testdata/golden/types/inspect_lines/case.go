// Package inspectlines counts the lines that it writes. The bytes pass
// unchanged, but the wrapper has to see them.
//
//golden:kernel=none
package inspectlines

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type lineCounter struct {
	w     io.Writer
	lines int
}

func (l *lineCounter) Write(p []byte) (int, error) {
	n, err := l.w.Write(p)
	l.lines += bytes.Count(p[:n], []byte{'\n'})
	return n, err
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
	l := &lineCounter{w: out}
	n, err := io.Copy(l, src)
	fmt.Println(n, l.lines)
	return err
}
