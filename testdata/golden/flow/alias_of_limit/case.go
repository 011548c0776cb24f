// Package alias_of_limit builds what looks like a local wrapper, but the type
// is an alias of io.LimitedReader and sendfile is kept.
//
//golden:kernel=sendfile
package alias_of_limit

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type (
	blob   = os.File
	window = io.LimitedReader
)

func first(n int64, b *blob) io.Reader { return &window{R: b, N: n} }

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
