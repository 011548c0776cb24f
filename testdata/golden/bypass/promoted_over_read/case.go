// Package promotedoverread embeds a file and overrides Read to count. Even
// under a limit, sendfile finds the promoted SyscallConn and goes round Read,
// so the count stays 0.
//
//golden:kernel=sendfile
package promotedoverread

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type meteredFile struct {
	*os.File
	read int
}

func (m *meteredFile) Read(p []byte) (int, error) {
	n, err := m.File.Read(p)
	m.read += n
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
	m := &meteredFile{File: f} // want `bypass: .*SyscallConn method of \*meteredFile .*round its Read`
	n, err := io.CopyN(conn, m, e.Size)
	fmt.Println("sent", n, "counted", m.read)
	return err
}
