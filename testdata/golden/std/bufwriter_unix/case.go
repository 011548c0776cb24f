// Package bufwriterunix sends a file through a bufio.Writer on a Unix socket.
// The socket has no ReadFrom to forward to, and the writer hides it from
// File.WriteTo.
//
//golden:kernel=none
package bufwriterunix

import (
	"bufio"
	"fmt"
	"io"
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
	conn, err := net.Dial("unix", e.UnixSink)
	if err != nil {
		return err
	}
	defer conn.Close()
	bw := bufio.NewWriter(conn) // want `hidden: \*bufio.Writer hides the Unix socket.*sendfile`
	n, err := io.Copy(bw, f)
	if err != nil {
		return err
	}
	fmt.Println(n)
	return bw.Flush()
}
