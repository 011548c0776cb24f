// Package bufreadertcpreadfrom gives a buffered file to TCPConn.ReadFrom. Its
// fallback calls the reader's WriteTo, and the file still finds the socket
// through SyscallConn.
//
//golden:kernel=sendfile
package bufreadertcpreadfrom

import (
	"bufio"
	"fmt"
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
	n, err := conn.(*net.TCPConn).ReadFrom(bufio.NewReader(f))
	fmt.Println(n)
	return err
}
