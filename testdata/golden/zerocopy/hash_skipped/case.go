// Package hashskipped opts in although it needs each byte.
//
//golden:kernel=sendfile
package hashskipped

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"net"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

type hashed struct {
	r io.Reader
	h hash.Hash
}

func (h *hashed) Read(p []byte) (int, error) {
	n, err := h.r.Read(p)
	h.h.Write(p[:n])
	return n, err
}

func (h *hashed) ZeroCopySource() (any, io.Reader, func(int64)) { return h, h.r, nil } // want `bypass: the ZeroCopySource method of \*hashed lets bytes past its Read`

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
	n, err := zerocopy.Copy(dst, &hashed{src, sha256.New()})
	fmt.Println(n)
	return err
}
