// Package filetopipewrapped writes a file into an os.Pipe behind a wrapper.
// The bare pair has no kernel path either, since copy_file_range refuses a
// pipe.
//
//golden:kernel=none
package filetopipewrapped

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

type feed struct{ io.Writer }

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	pr, pw, err := os.Pipe()
	if err != nil {
		return err
	}
	defer pr.Close()
	go func() {
		_, _ = io.Copy(feed{pw}, f)
		pw.Close()
	}()
	data, err := io.ReadAll(pr)
	if err != nil {
		return err
	}
	fmt.Println(len(data))
	return os.WriteFile(e.Out, data, 0o644)
}
