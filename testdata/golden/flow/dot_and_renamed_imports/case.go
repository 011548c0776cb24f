// Package dot_and_renamed_imports dot-imports io and renames os and net. The
// unqualified Copy is still io.Copy, and the section reader still hides the
// file.
//
//golden:kernel=none
package dot_and_renamed_imports

import (
	"fmt"
	. "io"
	network "net"
	sys "os"

	"golden/rig"
)

func Run(e rig.Env) error {
	f, err := sys.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	conn, err := network.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	n, err := Copy(conn, NewSectionReader(f, 0, e.Size)) // want `hidden: \*io.SectionReader has no WriteTo.*sendfile`
	fmt.Println(n)
	return err
}
