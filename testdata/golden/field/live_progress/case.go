// Package liveprogress prints each quarter of a copy as it passes, and so
// loses copy_file_range. A ReadFrom that reported once at the end would print
// only the last line.
//
//golden:kernel=none
package liveprogress

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

type progressWriter struct {
	w      io.Writer
	notify func(n int64)
}

func (p progressWriter) Write(b []byte) (int, error) {
	n, err := p.w.Write(b)
	p.notify(int64(n))
	return n, err
}

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer dst.Close()
	var done, shown int64
	_, err = io.Copy(progressWriter{dst, func(n int64) { // want `hidden: progressWriter has no ReadFrom.*copy_file_range`
		done += n
		if quarter := 4 * done / e.Size; quarter > shown {
			shown = quarter
			fmt.Printf("%d%%\n", 25*quarter)
		}
	}}, src)
	return err
}
