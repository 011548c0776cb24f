// Package copybufferforced hides both files on purpose so that io.CopyBuffer
// uses the large buffer. That also gives up copy_file_range.
//
//golden:kernel=none
package copybufferforced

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
	buf := make([]byte, 1<<20)
	n, err := io.CopyBuffer(struct{ io.Writer }{out}, struct{ io.Reader }{f}, buf)
	fmt.Println(n)
	return err
}
