// Package package_variable_overwritten has a package-level output that is a
// counted connection during the greeting and is set to the bare connection
// before the file is copied.
//
//golden:kernel=sendfile
package package_variable_overwritten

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

var output io.Writer

func greet() error {
	_, err := fmt.Fprintln(output, "hello")
	return err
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

	greeting := &volume{w: conn}
	output = greeting
	if err := greet(); err != nil {
		return err
	}
	output = conn
	n, err := io.Copy(output, f)
	fmt.Println(greeting.total, n)
	return err
}
