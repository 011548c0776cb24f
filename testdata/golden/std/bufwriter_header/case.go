// Package bufwriterheader buffers a header line and then copies a file.
// bufio.Writer.ReadFrom fills and flushes its buffer once and forwards the
// rest.
//
//golden:kernel=sendfile
package bufwriterheader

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
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	bw := bufio.NewWriter(conn)
	fmt.Fprintf(bw, "SIZE %d\n", e.Size)
	n, err := io.CopyN(bw, f, e.Size)
	if err != nil {
		return err
	}
	fmt.Println(n)
	return bw.Flush()
}
