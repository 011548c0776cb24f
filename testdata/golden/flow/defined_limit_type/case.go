// Package defined_limit_type defines its own type from io.LimitedReader where
// an alias was needed. The standard library unwraps only the original type,
// so sendfile is lost.
//
//golden:kernel=none
package defined_limit_type

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type (
	source = io.Reader
	window io.LimitedReader
)

func (w *window) Read(p []byte) (int, error) { return (*io.LimitedReader)(w).Read(p) }

func first(n int64, s source) source { return &window{R: s, N: n} } // want `hidden: \*window has no WriteTo.*sendfile`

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

	n, err := io.Copy(conn, first(e.Size, f))
	fmt.Println(n)
	return err
}
