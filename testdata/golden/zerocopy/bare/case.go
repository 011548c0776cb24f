// Package bare has no wrapper, so the copy is left to io.Copy.
//
//golden:kernel=sendfile
package bare

import (
	"fmt"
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
	dst, err := net.Dial("unix", e.UnixSink)
	if err != nil {
		return err
	}
	defer dst.Close()
	//zcvet:require
	n, err := zerocopy.Copy(dst, src)
	fmt.Println(n)
	return err
}
