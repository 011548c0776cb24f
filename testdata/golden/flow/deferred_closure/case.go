// Package deferred_closure copies in a deferred closure, which sees the
// wrapper that was put around the destination after the defer statement.
//
//golden:kernel=none
package deferred_closure

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

type sizer struct {
	w    io.Writer
	size int64
}

func (s *sizer) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	s.size += int64(n)
	return n, err
}

func Run(e rig.Env) (err error) {
	body, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer body.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()

	var dst io.Writer = out
	s := &sizer{w: out} // want `hidden: \*sizer has no ReadFrom.*copy_file_range`
	defer func() {
		if err == nil {
			_, err = io.Copy(dst, body)
		}
		fmt.Println("archive size", s.size)
	}()
	dst = s
	_, err = fmt.Fprintf(dst, "length %d\n", e.Size)
	return err
}
