// Package embedfilereadbypassed embeds *os.File and counts in Read. The
// promoted WriteTo keeps sendfile and bypasses Read, so the counter stays at
// zero.
//
//golden:kernel=sendfile
package embedfilereadbypassed

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meteredFile struct {
	*os.File
	read int64
}

func (m *meteredFile) Read(p []byte) (int, error) {
	n, err := m.File.Read(p)
	m.read += int64(n)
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
	m := &meteredFile{File: f} // want `bypass: .*WriteTo method of \*meteredFile .*round its Read`
	n, err := io.Copy(conn, m)
	fmt.Println(n, m.read)
	return err
}
