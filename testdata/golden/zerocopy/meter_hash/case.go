// Package meterhash gives MeterReader a hash, which gets zeros.
//
//golden:kernel=sendfile
package meterhash

import (
	"crypto/sha256"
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
	sum := sha256.New()
	r := zerocopy.MeterReader(src, sum) // want `bypass: zerocopy.MeterReader gives its meter zeros .*io.TeeReader`
	n, err := zerocopy.Copy(dst, r)
	fmt.Println(n)
	return err
}
