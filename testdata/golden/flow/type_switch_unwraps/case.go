// Package type_switch_unwraps passes a wrapped file to a function whose type
// switch takes the wrapper off before the copy.
//
//golden:kernel=sendfile
package type_switch_unwraps

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type labelled struct {
	io.Reader
	label string
}

func send(w io.Writer, r io.Reader) (int64, error) {
	switch v := r.(type) {
	case nil:
		return 0, nil
	case labelled:
		fmt.Println("sending", v.label)
		r = v.Reader
	}
	return io.Copy(w, r)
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

	n, err := send(conn, labelled{f, "payload"})
	fmt.Println(n)
	return err
}
