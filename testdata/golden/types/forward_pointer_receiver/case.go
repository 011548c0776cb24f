// Package forwardpointerreceiver declares a forwarding WriteTo on the pointer
// but passes a value. The value's method set has only Read.
//
//golden:kernel=none
package forwardpointerreceiver

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type source struct{ r io.Reader }

func (s source) Read(p []byte) (int, error) { return s.r.Read(p) }

func (s *source) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, s.r) }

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
	n, err := io.Copy(conn, source{r: f}) // want `hidden: source has no WriteTo.*sendfile`
	fmt.Println(n)
	return err
}
