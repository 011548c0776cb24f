// Package type_switch_on_wrapper tells a wrapper that does nothing from a
// bare file by its type. It must gain a method, and not be dropped.
//
//golden:kernel=none fix=yes
package type_switch_on_wrapper

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type trusted struct{ io.Reader }

func send(dst net.Conn, src io.Reader) error {
	_, ok := src.(trusted)
	fmt.Println(ok)
	_, err := io.Copy(dst, src)
	return err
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
	return send(conn, trusted{f}) // want `trusted has no WriteTo method`
}
