// Package local_func_named_copy has its own Copy with the signature of
// io.Copy. It takes the file out of the entry that wraps it, so sendfile is
// used.
//
//golden:kernel=sendfile
package local_func_named_copy

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type entry struct {
	io.Reader
	name string
}

// Copy writes an entry's name and content, or all of any other reader.
func Copy(dst io.Writer, src io.Reader) (int64, error) {
	ent, ok := src.(*entry)
	if !ok {
		return io.Copy(dst, src)
	}
	if _, err := fmt.Fprintln(dst, ent.name); err != nil {
		return 0, err
	}
	return io.Copy(dst, ent.Reader)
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

	n, err := Copy(conn, &entry{f, "payload.bin"})
	fmt.Println(n)
	return err
}
