// Package conditional_constant_off wraps the file only under a constant that
// is false, so the wrapper is dead code and sendfile is used.
//
//golden:kernel=sendfile
package conditional_constant_off

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

const trace = false

type tracer struct{ r io.Reader }

func (t tracer) Read(p []byte) (int, error) {
	n, err := t.r.Read(p)
	fmt.Println("read", n, err)
	return n, err
}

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

	var src io.Reader = f
	if trace {
		src = tracer{src}
	}
	n, err := io.Copy(conn, src)
	fmt.Println(n)
	return err
}
