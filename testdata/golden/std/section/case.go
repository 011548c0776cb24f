// Package section sends a file from an offset. io.SectionReader reads with
// ReadAt and nothing unwraps it, whereas Seek and a limit keep sendfile.
//
//golden:kernel=none
package section

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

const offset = 1024

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	n, err := io.Copy(conn, io.NewSectionReader(f, offset, e.Size-offset)) // want `hidden: \*io.SectionReader has no WriteTo.*sendfile`
	fmt.Println(n)
	return err
}
