// Package closer_found_by_assertion relies on io.NopCloser to keep a socket
// open in a function that takes an io.Reader and looks for a Close.
//
//golden:kernel=none
package closer_found_by_assertion

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

func send(dst net.Conn, src io.Reader) error {
	if c, ok := src.(io.Closer); ok {
		defer c.Close()
	}
	_, err := io.Copy(dst, src)
	return err
}

func Run(e rig.Env) error {
	src, err := net.Dial("unix", e.UnixSource)
	if err != nil {
		return err
	}
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	err = send(conn, io.NopCloser(src)) // want `io.NopCloser has no WriteTo method`
	fmt.Println(src.Close())
	return err
}
