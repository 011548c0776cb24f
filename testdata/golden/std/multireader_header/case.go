// Package multireaderheader puts a header in front of a file. io.MultiReader
// has a WriteTo that copies each part on its own.
//
//golden:kernel=sendfile
package multireaderheader

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"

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
	header := strings.NewReader("PUT payload.bin\n")
	n, err := io.Copy(conn, io.MultiReader(header, f))
	fmt.Println(n)
	return err
}
