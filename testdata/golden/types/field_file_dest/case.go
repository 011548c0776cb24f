// Package fieldfiledest stores a stream through a counting writer that keeps
// its *os.File in a named field. No method is promoted, so splice is lost.
//
//golden:kernel=none fix=yes
package fieldfiledest

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type spool struct {
	file    *os.File
	written int64
}

func (s *spool) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	s.written += int64(n)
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
	s := &spool{file: out} // want `hidden: \*spool has no ReadFrom.*splice`
	n, err := io.Copy(s, src)
	fmt.Println(n, s.written)
	return err
}
