// Package latch_on_threshold latches only when its count passes a mark in the
// middle of the copy.
//
//golden:kernel=none
package latch_on_threshold

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	w           io.Writer
	n, passedAt int
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.w.Write(p)
	m.n += n
	if m.passedAt == 0 && m.n > 1<<20 {
		m.passedAt = m.n
	}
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

	m := &meter{w: conn} // want `\*meter has no ReadFrom method`

	_, err = io.Copy(m, f)
	fmt.Println(m.passedAt)
	return err
}
