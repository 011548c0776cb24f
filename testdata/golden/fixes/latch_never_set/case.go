// Package latch_never_set has what looks like a latch, but sets another flag
// than it tests, and so runs on every call.
//
//golden:kernel=none
package latch_never_set

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	w            io.Writer
	opened, used bool
	opens        int
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.w.Write(p)
	if !m.opened {
		m.used = true
		m.opens++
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
	fmt.Println(m.opens)
	return err
}
