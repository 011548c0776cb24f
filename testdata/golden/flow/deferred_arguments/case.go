// Package deferred_arguments defers a copy whose arguments are evaluated
// while the destination is still the bare file. The wrapper that is assigned
// later sees only the header.
//
//golden:kernel=copy_file_range
package deferred_arguments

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

func appendBody(dst io.Writer, body io.Reader) {
	fmt.Println(io.Copy(dst, body))
}

func Run(e rig.Env) error {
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
	defer appendBody(dst, body)

	s := &sizer{w: dst}
	dst = s
	_, err = fmt.Fprintf(dst, "length %d\n", e.Size)
	fmt.Println("header size", s.size)
	return err
}
