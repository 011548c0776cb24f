// Package latch_cleared_again sets and clears its flag in each call.
//
//golden:kernel=none
package latch_cleared_again

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	w      io.Writer
	busy   bool
	rounds int
}

func (m *meter) Write(p []byte) (int, error) {
	if !m.busy {
		m.busy = true
		m.rounds++
	}
	n, err := m.w.Write(p)
	m.busy = false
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
	fmt.Println(m.rounds)
	return err
}
