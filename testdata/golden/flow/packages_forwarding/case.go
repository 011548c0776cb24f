// Package packages_forwarding joins an unexported counting writer from one
// package with a copy in another. The writer forwards ReadFrom, so sendfile
// is kept.
//
//golden:kernel=sendfile
package packages_forwarding

import (
	"fmt"
	"net"
	"os"

	"golden/flow/packages_forwarding/stats"
	"golden/flow/packages_forwarding/wire"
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

	var total int64
	err = wire.Send(stats.Count(conn, &total), f)
	fmt.Println(total)
	return err
}
