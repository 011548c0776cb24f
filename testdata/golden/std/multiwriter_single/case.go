// Package multiwritersingle calls io.MultiWriter with one writer. The result
// has no ReadFrom and does nothing else.
//
//golden:kernel=none fix=yes
package multiwritersingle

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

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
	n, err := io.Copy(io.MultiWriter(out), f) // want `hidden: io.MultiWriter has no ReadFrom.*copy_file_range`
	fmt.Println(n)
	return err
}
