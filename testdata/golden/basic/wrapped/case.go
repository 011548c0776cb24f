// Package wrapped hides the file behind a reader that does nothing else.
//
//golden:kernel=none fix=yes
package wrapped

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type plain struct{ r io.Reader }

func (p plain) Read(b []byte) (int, error) { return p.r.Read(b) }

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
	n, err := io.Copy(conn, plain{r: f}) // want `hidden: plain has no WriteTo.*sendfile`
	fmt.Println(n)
	return err
}
