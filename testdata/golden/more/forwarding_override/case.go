// Package forwarding_override overrides Read only to add context to its
// errors, so WriteTo skips nothing of weight.
//
//golden:kernel=sendfile
package forwarding_override

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type named struct{ *os.File }

func (n named) Read(p []byte) (int, error) {
	k, err := n.File.Read(p)
	if err != nil && err != io.EOF {
		err = fmt.Errorf("%s: %w", n.Name(), err)
	}
	return k, err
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
	_, err = io.Copy(conn, named{f})
	return err
}
