// Package latch_on_value_receiver sets a flag in a copy of its receiver, so
// what it guards runs on every call.
//
//golden:kernel=none
package latch_on_value_receiver

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	w       io.Writer
	started bool
	starts  *int
}

func (m meter) Write(p []byte) (int, error) {
	if !m.started {
		m.started = true
		*m.starts++
	}
	return m.w.Write(p)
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
	var starts int
	_, err = io.Copy(meter{w: conn, starts: &starts}, f) // want `meter has no ReadFrom method`
	fmt.Println(starts)
	return err
}
