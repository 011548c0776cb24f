// Package teehash hashes a file while sending it. The hash needs the bytes.
//
//golden:kernel=none
package teehash

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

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
	h := sha256.New()
	n, err := io.Copy(conn, io.TeeReader(f, h))
	fmt.Printf("%d %x\n", n, h.Sum(nil))
	return err
}
