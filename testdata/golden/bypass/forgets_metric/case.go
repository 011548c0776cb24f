// Package forgetsmetric shows that WriteTo forgets an expvar count.
//
//golden:kernel=sendfile
package forgetsmetric

import (
	"expvar"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type progress struct {
	r io.Reader
	n *expvar.Int
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.r.Read(b)
	p.n.Add(int64(n))
	return n, err
}

func (p *progress) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, p.r) } // want `bypass: .*the bytes are not counted in n`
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
	p := &progress{f, new(expvar.Int)}
	_, err = io.Copy(conn, p)
	fmt.Println(p.n)
	return err
}
