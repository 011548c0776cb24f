// Package counts_calls counts calls and not bytes. A ReadFrom would make one
// call of them.
//
//golden:kernel=none
package counts_calls

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	w     io.Writer
	calls int
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.w.Write(p)
	m.calls++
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
	fmt.Println(m.calls)
	return err
}
