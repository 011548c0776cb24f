// Package generic_funcs passes both ends through generic functions, and the
// one that copies is instantiated with a wrapper around the connection.
//
//golden:kernel=none
package generic_funcs

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func pump[W io.Writer, R io.ReadCloser](w W, r R) (int64, error) {
	defer r.Close()
	return io.Copy(w, r)
}

type peer struct {
	net.Conn
	name string
}

func Run(e rig.Env) error {
	p := peer{must(net.Dial("tcp", e.Sink)), "mirror"} // want `hidden: peer has no ReadFrom.*sendfile`
	defer p.Close()
	n, err := pump(p, must(os.Open(e.File)))
	fmt.Println(p.name, n)
	return err
}
