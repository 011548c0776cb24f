// Package two_findings_one_method sends two tracks of a file through the same
// counting writer. The copies, one here and one in track.go, need the same
// new ReadFrom, which must be added only once.
//
//golden:kernel=none fix=yes
package two_findings_one_method

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

const tagSize = 1 << 20

type meter struct {
	w     io.Writer
	total int64
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.w.Write(p)
	m.total += int64(n)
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

	m := &meter{w: conn} // want `hidden: \*meter has no ReadFrom.*sendfile`
	tags := make([]byte, tagSize)
	if _, err := io.ReadFull(f, tags); err != nil {
		return err
	}
	if _, err := m.Write(bytes.TrimRight(tags, "\x00")); err != nil {
		return err
	}
	if _, err := io.CopyN(m, f, (e.Size-tagSize)/2); err != nil {
		return err
	}
	err = sendLastTrack(m, f)
	fmt.Println(m.total)
	return err
}
