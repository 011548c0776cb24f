// Package package_variable sets a package-level output to a wrapped
// connection in one function and copies a file to it in another.
//
//golden:kernel=none
package package_variable

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type volume struct {
	w     io.Writer
	total int64
}

func (v *volume) Write(p []byte) (int, error) {
	n, err := v.w.Write(p)
	v.total += int64(n)
	return n, err
}

var (
	sent   volume
	output io.Writer = io.Discard
)

func setOutput(w io.Writer) {
	sent.w = w
	output = &sent // want `hidden: \*volume has no ReadFrom.*sendfile`
}

func dump(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(output, f)
	return err
}

func Run(e rig.Env) error {
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	setOutput(conn)
	err = dump(e.File)
	fmt.Println(sent.total)
	return err
}
