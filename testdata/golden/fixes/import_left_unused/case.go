// Package import_left_unused hides the file behind another package's reader
// that does nothing. Dropping it leaves the variable and the import unused.
//
//golden:kernel=none fix=yes
package import_left_unused

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/fixes/import_left_unused/stream"
	"golden/rig"
)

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

	src := stream.Source{R: f} // want `hidden: stream.Source has no WriteTo.*sendfile`
	n, err := io.Copy(conn, src)
	fmt.Println(n)
	return err
}
