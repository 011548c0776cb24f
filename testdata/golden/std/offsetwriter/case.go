// Package offsetwriter stores a stream at an offset in a file. io.OffsetWriter
// has no ReadFrom, whereas Seek on the file keeps splice.
//
//golden:kernel=none
package offsetwriter

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

const headerSize = 4096

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	n, err := io.Copy(io.NewOffsetWriter(out, headerSize), src) // want `hidden: \*io.OffsetWriter has no ReadFrom.*splice`
	fmt.Println(n)
	return err
}
