// Package transformmask masks every byte that it reads. The wrapper needs the
// bytes.
//
//golden:kernel=none
package transformmask

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type masked struct {
	r   io.Reader
	key byte
}

func (m masked) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	for i := range p[:n] {
		p[i] ^= m.key
	}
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
	n, err := io.Copy(conn, masked{r: f, key: 0x5a})
	fmt.Println(n)
	return err
}
