// Package io_not_imported declares its counting connection in a file that
// does not import io. A forwarding ReadFrom beside the type needs that
// import.
//
//golden:kernel=none fix=yes
package io_not_imported

import (
	"fmt"
	"io"
	"net"
	"os"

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

	c := &countedConn{Conn: conn} // want `hidden: \*countedConn has no ReadFrom.*sendfile`
	_, err = io.Copy(c, f)
	fmt.Println(c.sent)
	return err
}
