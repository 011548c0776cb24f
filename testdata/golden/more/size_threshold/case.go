// Package size_threshold counts only small files, and sends large ones bare.
//
//golden:kernel=sendfile
package size_threshold

import (
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	r io.Reader
	n int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.n += int64(n)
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
	st, err := f.Stat()
	if err != nil {
		return err
	}
	if st.Size() < 4096 {
		_, err = io.Copy(conn, &meter{r: f})
		return err
	}
	_, err = io.Copy(conn, f)
	return err
}
