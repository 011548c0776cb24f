// Package copynfile copies a known length between files. io.CopyN adds the one
// limit that File.ReadFrom unwraps.
//
//golden:kernel=copy_file_range
package copynfile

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
	n, err := io.CopyN(out, f, e.Size)
	fmt.Println(n)
	return err
}
