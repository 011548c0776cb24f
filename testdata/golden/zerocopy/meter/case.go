// Package meter has a progress bar on each end.
//
//golden:kernel=copy_file_range
package meter

import (
	"fmt"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

type bar struct{ done int64 }

func (b *bar) Write(p []byte) (int, error) {
	b.done += int64(len(p))
	return len(p), nil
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
	read, written := new(bar), new(bar)
	//zcvet:require
	n, err := zerocopy.Copy(zerocopy.MeterWriter(dst, written), zerocopy.MeterReader(src, read))
	fmt.Println(n, read.done, written.done)
	return err
}
