// Package meterbuffer gives MeterWriter a buffer, which gets zeros.
//
//golden:kernel=sendfile
package meterbuffer

import (
	"bytes"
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
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	var kept bytes.Buffer
	w := zerocopy.MeterWriter(dst, &kept) // want `bypass: zerocopy.MeterWriter gives its meter zeros .*io.MultiWriter`
	n, err := zerocopy.Copy(w, src)
	fmt.Println(n, kept.Len())
	return err
}
