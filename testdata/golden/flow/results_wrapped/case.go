// Package results_wrapped gets a reader, a size and a cleanup function from
// one call. The reader is a section of the file, which sendfile cannot see
// through.
//
//golden:kernel=none
package results_wrapped

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func openBody(path string, skip int64) (body io.Reader, size int64, done func(), err error) {
	f, err := os.Open(path)
	if err != nil {
		return
	}
	info, err := f.Stat()
	if err != nil {
		f.Close()
		return
	}
	size = info.Size() - skip
	body = io.NewSectionReader(f, skip, size) // want `hidden: \*io.SectionReader has no WriteTo.*sendfile`
	done = func() { f.Close() }
	return
}

func Run(e rig.Env) error {
	body, size, done, err := openBody(e.File, 512)
	if err != nil {
		return err
	}
	defer done()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()

	n, err := io.Copy(conn, body)
	fmt.Println(n, "of", size)
	return err
}
