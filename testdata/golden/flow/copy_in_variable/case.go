// Package copy_in_variable keeps io.Copy in a variable that tests can
// replace, and calls it with a wrapped file.
//
//golden:kernel=none
package copy_in_variable

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

var copyStream = io.Copy

type named struct {
	io.Reader
	name string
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

	src := named{Reader: f, name: "payload.bin"} // want `hidden: named has no WriteTo.*copy_file_range`
	n, err := copyStream(out, src)
	fmt.Println(src.name, n)
	return err
}
