// Package keeps_largest_write keeps the size of its largest Write.
//
//golden:kernel=none
package keeps_largest_write

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	w       io.Writer
	largest int
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.w.Write(p)
	m.largest = max(m.largest, n)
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
	fmt.Println(m.largest)
	return err
}
