// Package filetofile copies one bare file to another. File.WriteTo declines,
// and its fallback reaches the destination's ReadFrom.
//
//golden:kernel=copy_file_range
package filetofile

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
	n, err := io.Copy(out, f)
	fmt.Println(n)
	return err
}
