// Package copy_variable_replaced keeps io.Copy in a variable for a header,
// and replaces it with a function that hashes before the wrapped file is
// sent, so the bytes are needed.
//
//golden:kernel=none
package copy_variable_replaced

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"golden/rig"
)

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

func copyAndHash(w io.Writer, r io.Reader) (int64, error) {
	h := sha256.New()
	n, err := io.Copy(io.MultiWriter(w, h), r)
	fmt.Printf("%x\n", h.Sum(nil))
	return n, err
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

	transfer := io.Copy
	if _, err := transfer(conn, strings.NewReader("payload.bin\n")); err != nil {
		return err
	}
	transfer = copyAndHash
	c := &counter{r: f}
	_, err = transfer(conn, c)
	fmt.Println(c.n)
	return err
}
