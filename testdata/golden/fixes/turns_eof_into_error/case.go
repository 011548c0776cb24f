// Package turns_eof_into_error has a reader for which the end of its stream
// is an error. io.Copy on the stream beneath would report none.
//
//golden:kernel=none
package turns_eof_into_error

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type endless struct{ r io.Reader }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	_, err = io.Copy(out, endless{src}) // want `endless has no WriteTo method`
	fmt.Println(errors.Is(err, io.ErrUnexpectedEOF))
	return nil
}
