// Package embedfilecopyntcp sends a known length of a type that embeds
// *os.File. The limit hides WriteTo, but TCPConn.ReadFrom uses the promoted
// SyscallConn, and Read is bypassed.
//
//golden:kernel=sendfile
package embedfilecopyntcp

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type segment struct {
	*os.File
	pos int64
}

func (s *segment) Read(p []byte) (int, error) {
	n, err := s.File.Read(p)
	s.pos += int64(n)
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
	s := &segment{File: f} // want `bypass: .*SyscallConn method of \*segment .*round its Read`
	n, err := io.CopyN(conn, s, e.Size)
	fmt.Println(n, s.pos)
	return err
}
