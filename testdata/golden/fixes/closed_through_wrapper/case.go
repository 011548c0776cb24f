// Package closed_through_wrapper copies from a wrapper that has no Read of
// its own and later closes the file through the wrapper's Close. A fix must
// keep that call.
//
//golden:kernel=none fix=yes
package closed_through_wrapper

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type lease struct {
	io.ReadCloser
	release func()
}

func (l *lease) Close() error {
	l.release()
	return l.ReadCloser.Close()
}

func Run(e rig.Env) error {
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}

	var src io.ReadCloser = &lease{f, func() { fmt.Println("released") }} // want `hidden: \*lease has no WriteTo.*sendfile`
	defer src.Close()
	n, err := io.Copy(conn, src)
	fmt.Println(n)
	return err
}
