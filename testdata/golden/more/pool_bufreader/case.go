// Package pool_bufreader resets a pooled bufio.Reader from a counter to the
// bare file before it copies.
//
//golden:kernel=sendfile
package pool_bufreader

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"

	"golden/rig"
)

type meter struct {
	r io.Reader
	n int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.n += int64(n)
	return n, err
}

var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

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
	br := readers.Get().(*bufio.Reader)
	defer readers.Put(br)
	br.Reset(&meter{r: strings.NewReader("v1\n")})
	line, _ := br.ReadString('\n')
	fmt.Print(line)
	br.Reset(f)
	_, err = io.Copy(conn, br)
	return err
}
