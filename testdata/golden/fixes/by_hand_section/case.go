// Package by_hand_section sends a section from a handle of its own, and
// leaves the shared one where it is.
//
//golden:kernel=sendfile
package by_hand_section

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func sendSection(w io.Writer, shared *os.File, offset, size int64) (int64, error) {
	f, err := os.Open(shared.Name())
	if err != nil {
		return 0, err
	}
	defer f.Close()
	if _, err := f.Seek(offset, io.SeekStart); err != nil {
		return 0, err
	}
	return io.Copy(w, io.LimitReader(f, size))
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
	n, err := sendSection(conn, f, 16, e.Size-32)
	if at, _ := f.Seek(0, io.SeekCurrent); err == nil && (at != 0 || n != e.Size-32) {
		return fmt.Errorf("sent %d bytes, and moved the shared file to %d", n, at)
	}
	return err
}
