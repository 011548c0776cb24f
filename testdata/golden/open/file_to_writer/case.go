// Package file_to_writer exports a function that hides its file, so no
// destination can have it by a kernel path.
//
//golden:kernel=none
package file_to_writer

import (
	"fmt"
	"io"
	"net"
	"os"
	"reflect"

	"golden/rig"
)

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

func Send(w io.Writer, f *os.File) {
	c := &counter{r: f} // want `hidden: \*counter has no WriteTo.*sendfile or copy_file_range, if the destination`
	_, err := io.Copy(w, c)
	fmt.Println(c.n, err)
}

// Run calls Send by reflection, so Send has no caller that an analysis can see.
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
	reflect.ValueOf(Send).Call([]reflect.Value{reflect.ValueOf(conn), reflect.ValueOf(f)})
	return nil
}
