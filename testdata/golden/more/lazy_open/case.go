// Package lazy_open opens its file on the first read.
//
//golden:kernel=none fix=yes
package lazy_open

import (
	"io"
	"net"
	"os"

	"golden/rig"
)

type lazy struct {
	name string
	f    *os.File
}

func (l *lazy) Read(p []byte) (int, error) {
	if l.f == nil {
		f, err := os.Open(l.name)
		if err != nil {
			return 0, err
		}
		l.f = f
	}
	return l.f.Read(p)
}

func Run(e rig.Env) error {
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	l := &lazy{name: e.File} // want `hidden: \*lazy has no WriteTo.*sendfile`
	_, err = io.Copy(conn, l)
	l.f.Close()
	return err
}
