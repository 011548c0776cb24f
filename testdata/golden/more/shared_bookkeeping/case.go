// Package shared_bookkeeping keeps its count by one helper that both Write and
// ReadFrom call.
//
//golden:kernel=sendfile
package shared_bookkeeping

import (
	"expvar"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type metered struct {
	*net.TCPConn
	sent *expvar.Int
}

func (m metered) note(n int64) { m.sent.Add(n) }
func (m metered) Write(p []byte) (int, error) {
	n, err := m.TCPConn.Write(p)
	m.note(int64(n))
	return n, err
}

func (m metered) ReadFrom(r io.Reader) (n int64, err error) {
	defer func() { m.note(n) }()
	return m.TCPConn.ReadFrom(r)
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
	m := metered{conn.(*net.TCPConn), new(expvar.Int)}
	_, err = io.CopyN(m, f, e.Size)
	fmt.Println(m.sent)
	return err
}
