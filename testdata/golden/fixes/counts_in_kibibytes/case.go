// Package counts_in_kibibytes rounds each call up to whole blocks, so its
// total depends on how the bytes are cut.
//
//golden:kernel=none
package counts_in_kibibytes

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	w      io.Writer
	blocks int
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.w.Write(p)
	m.blocks += n/1000 + 1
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
	fmt.Println(m.blocks)
	return err
}
