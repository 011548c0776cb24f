// Package swallows_errors has a writer that hides a failure of its
// destination, and uses it on a closed file too.
//
//golden:kernel=none
package swallows_errors

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golden/rig"
)

type lenient struct{ w io.Writer }

func (l lenient) Write(p []byte) (int, error) {
	if n, err := l.w.Write(p); !errors.Is(err, os.ErrClosed) {
		return n, err
	}
	return len(p), nil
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
	_, err = io.Copy(lenient{out}, f) // want `lenient has no ReadFrom method`
	if err != nil {
		return err
	}
	out.Close()
	f.Seek(0, io.SeekStart)
	n, err := io.Copy(lenient{out}, f) // want `lenient has no ReadFrom method`
	fmt.Println(n, err == nil)
	return nil
}
