// Package embedfilecopynfile copies a known length from a type that embeds
// *os.File into a file. The limit hides WriteTo, and copy_file_range wants
// exactly *os.File.
//
//golden:kernel=none
package embedfilecopynfile

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

type blob struct {
	*os.File
	size int64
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
	b := blob{File: f, size: e.Size} // want `hidden: blob hides the .*copy_file_range`
	n, err := io.CopyN(out, b, b.size)
	fmt.Println(n)
	return err
}
