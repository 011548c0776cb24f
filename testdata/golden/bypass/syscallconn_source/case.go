// Package syscallconnsource wraps a file and exposes only Read and
// SyscallConn. That is all TCPConn.ReadFrom needs, and Read is bypassed.
//
//golden:kernel=sendfile
package syscallconnsource

import (
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"golden/rig"
)

type object struct {
	f     *os.File
	reads int
}

func (o *object) Read(p []byte) (int, error) {
	o.reads++
	return o.f.Read(p)
}

func (o *object) SyscallConn() (syscall.RawConn, error) { return o.f.SyscallConn() }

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
	o := &object{f: f} // want `bypass: .*SyscallConn method of \*object .*round its Read`
	n, err := io.Copy(conn, o)
	fmt.Println(n, o.reads > 0)
	return err
}
