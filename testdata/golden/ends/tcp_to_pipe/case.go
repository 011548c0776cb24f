// Package tcptopipe feeds a TCP stream into an os.Pipe. The write end is an
// *os.File, so its ReadFrom splices.
//
//golden:kernel=splice
package tcptopipe

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	pr, pw, err := os.Pipe()
	if err != nil {
		return err
	}
	defer pr.Close()
	go func() {
		_, _ = io.Copy(pw, src)
		pw.Close()
	}()
	data, err := io.ReadAll(pr)
	if err != nil {
		return err
	}
	fmt.Println(len(data))
	return os.WriteFile(e.Out, data, 0o644)
}
