// Package callback_paces hands each count to a callback, which sleeps to hold
// a rate.
//
//golden:kernel=none
package callback_paces

import (
	"io"
	"net"
	"os"
	"time"

	"golden/rig"
)

type paced struct {
	w     io.Writer
	after func(n int)
}

func (p paced) Write(b []byte) (int, error) {
	n, err := p.w.Write(b)
	p.after(n)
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
	_, err = io.Copy(paced{conn, func(n int) { time.Sleep(time.Duration(n) * time.Nanosecond) }}, f)
	return err
}
