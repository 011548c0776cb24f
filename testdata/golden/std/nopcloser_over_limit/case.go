// Package nopcloseroverlimit returns part of a file as an io.ReadCloser. The
// limit has no WriteTo to forward, so the closer hides it from ReadFrom.
//
//golden:kernel=none
package nopcloseroverlimit

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

func entry(archive *os.File, size int64) io.ReadCloser {
	return io.NopCloser(io.LimitReader(archive, size)) // want `hidden: io.NopCloser has no WriteTo.*copy_file_range`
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
	rc := entry(f, e.Size)
	defer rc.Close()
	n, err := io.Copy(out, rc)
	fmt.Println(n)
	return err
}
