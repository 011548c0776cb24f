// Package bufferedbothends buffers both files of a copy. The reader forwards
// WriteTo and the empty writer forwards ReadFrom.
//
//golden:kernel=copy_file_range
package bufferedbothends

import (
	"bufio"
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
	bw := bufio.NewWriter(out)
	n, err := io.Copy(bw, bufio.NewReader(f))
	if err != nil {
		return err
	}
	fmt.Println(n)
	return bw.Flush()
}
