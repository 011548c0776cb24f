// Package pipetofile stores the output of an os.Pipe. Both ends are bare
// *os.File values, yet copy_file_range refuses a pipe and splice is tried only
// for sockets.
//
//golden:kernel=none
package pipetofile

import (
	"fmt"
	"io"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	data, err := os.ReadFile(e.File)
	if err != nil {
		return err
	}
	pr, pw, err := os.Pipe()
	if err != nil {
		return err
	}
	defer pr.Close()
	go func() {
		_, _ = pw.Write(data)
		pw.Close()
	}()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	n, err := io.Copy(out, pr)
	fmt.Println(n)
	return err
}
