// Package rotating_file starts a new file when the current one is full, so it
// needs each call.
//
//golden:kernel=none
package rotating_file

import (
	"io"
	"net"
	"os"

	"golden/rig"
)

type rotor struct {
	f    *os.File
	size int64
}

func (r *rotor) Write(p []byte) (int, error) {
	if r.size+int64(len(p)) > 1<<30 {
		r.f.Close()
		f, err := os.Create(r.f.Name() + ".1")
		if err != nil {
			return 0, err
		}
		r.f, r.size = f, 0
	}
	n, err := r.f.Write(p)
	r.size += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	_, err = io.Copy(&rotor{f: out}, src)
	return err
}
