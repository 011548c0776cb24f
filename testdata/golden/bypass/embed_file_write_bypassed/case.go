// Package embedfilewritebypassed writes to a type that embeds *os.File and
// tracks its size in Write. The promoted ReadFrom bypasses Write, so the size
// stays at zero.
//
//golden:kernel=copy_file_range
package embedfilewritebypassed

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

type sizedFile struct {
	*os.File
	size int64
}

func (s *sizedFile) Write(p []byte) (int, error) {
	n, err := s.File.Write(p)
	s.size += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	s := &sizedFile{File: out} // want `bypass: .*ReadFrom method of \*sizedFile .*round its Write`
	n, err := io.Copy(s, f)
	fmt.Println(n, s.size)
	return err
}
