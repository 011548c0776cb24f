// Package small_writes splits each write into pieces of a set size.
//
//golden:kernel=none
package small_writes

import (
	"io"
	"net"
	"os"

	"golden/rig"
)

type pieces struct{ w io.Writer }

func (c pieces) Write(p []byte) (total int, err error) {
	for len(p) > 0 {
		n, err := c.w.Write(p[:min(len(p), 16<<10)])
		total += n
		if err != nil {
			return total, err
		}
		p = p[n:]
	}
	return total, nil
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
	_, err = io.Copy(pieces{conn}, f)
	return err
}
