// Package forgetscallback shows that a forwarding WriteTo forgets the progress callback.
//
//golden:kernel=sendfile
package forgetscallback

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type progress struct {
	r      io.Reader
	report func(int)
}

func (p *progress) Read(b []byte) (int, error)         { n, err := p.r.Read(b); p.report(n); return n, err }
func (p *progress) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, p.r) } // want `bypass: .*the bytes are not counted in report`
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
	total := 0
	_, err = io.Copy(conn, &progress{f, func(n int) { total += n }})
	fmt.Println(total)
	return err
}
