// Package generic_type holds the file in a generic wrapper from another
// package. The field has the concrete type *os.File, but io.Copy sees only
// Read.
//
//golden:kernel=none
package generic_type

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/flow/generic_type/tagged"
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

	r := tagged.New(f, 7)
	n, err := io.Copy(conn, r)
	fmt.Println(r.Tag, n)
	return err
}
