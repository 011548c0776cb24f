// Package nopcloser sends a part of a file as storage layers return it, with no
// opt-in at all.
//
//golden:kernel=sendfile
package nopcloser

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	//zcvet:require
	n, err := zerocopy.Copy(dst, io.NopCloser(io.LimitReader(src, e.Size)))
	fmt.Println(n)
	return err
}
