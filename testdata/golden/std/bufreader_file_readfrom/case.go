// Package bufreaderfilereadfrom gives a buffered file to File.ReadFrom. Its
// fallback hides ReadFrom before the reader's WriteTo runs, so copy_file_range
// is lost where io.Copy would keep it.
//
//golden:kernel=none
package bufreaderfilereadfrom

import (
	"bufio"
	"fmt"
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
	n, err := out.ReadFrom(bufio.NewReader(f)) // want `hidden: \*bufio.Reader hides the file from ReadFrom.*copy_file_range`
	fmt.Println(n)
	return err
}
