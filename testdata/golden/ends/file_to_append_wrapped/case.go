// Package filetoappendwrapped appends a section of a file to a journal. A
// destination opened with O_APPEND never gets a kernel copy, so the section
// costs nothing.
//
//golden:kernel=none
package filetoappendwrapped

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
	journal, err := os.OpenFile(e.Out, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer journal.Close()
	n, err := io.Copy(journal, io.NewSectionReader(f, 0, e.Size))
	fmt.Println(n)
	return err
}
