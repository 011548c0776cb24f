// Package embedreadercloser pairs a file with a separate closer by embedding
// io.Reader and io.Closer. Only Read and Close are promoted, so
// copy_file_range is lost.
//
//golden:kernel=none fix=yes
package embedreadercloser

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

type readCloser struct {
	io.Reader
	io.Closer
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	rc := readCloser{Reader: f, Closer: f} // want `hidden: readCloser has no WriteTo.*copy_file_range`
	defer rc.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	n, err := io.Copy(out, rc)
	fmt.Println(n)
	return err
}
