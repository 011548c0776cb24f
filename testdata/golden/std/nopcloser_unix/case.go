// Package nopcloserunix puts io.NopCloser around a Unix socket. Its WriteTo is
// the packet method and not io.WriterTo, so nothing is forwarded and splice is
// lost.
//
//golden:kernel=none fix=yes
package nopcloserunix

import (
	"fmt"
	"io"
	"net"

	"golden/rig"
)

func Run(e rig.Env) error {
	src, err := net.Dial("unix", e.UnixSource)
	if err != nil {
		return err
	}
	defer src.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	n, err := io.Copy(conn, io.NopCloser(src)) // want `hidden: io.NopCloser has no WriteTo.*splice`
	fmt.Println(n)
	return err
}
