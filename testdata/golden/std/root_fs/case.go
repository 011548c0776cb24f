//go:build go1.24

// Package rootfs copies between two files inside an os.Root. Both the root and
// its FS return bare *os.File values.
//
//golden:kernel=copy_file_range
package rootfs

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golden/rig"
)

func Run(e rig.Env) error {
	root, err := os.OpenRoot(e.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	f, err := root.FS().Open("payload.bin")
	if err != nil {
		return err
	}
	defer f.Close()
	out, err := root.Create(filepath.Base(e.Out))
	if err != nil {
		return err
	}
	defer out.Close()
	n, err := io.Copy(out, f)
	fmt.Println(n)
	return err
}
