// Package debug_var_never_set wraps only under a package variable that nothing
// sets.
//
//golden:kernel=sendfile
package debug_var_never_set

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

var trace bool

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
	var r io.Reader = f
	if trace {
		r = &meter{r: r}
	}
	_, err = io.Copy(conn, r)
	return err
}
