// Package variable_reassigned points its variable at another file after it
// has wrapped the first. The copy must still read the first.
//
//golden:kernel=none fix=yes
package variable_reassigned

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
	first := plain{f} // want `plain has no WriteTo method`
	f, err = os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer f.Close()
	n, err := io.Copy(conn, first)
	fmt.Println(n)
	return err
}
