// Package packages_joined joins a counting reader from one package with a
// copy in another. Neither of the two is wrong alone, but together they lose
// sendfile.
//
//golden:kernel=none
package packages_joined

import (
	"fmt"
	"net"
	"os"

	"golden/flow/packages_joined/stats"
	"golden/flow/packages_joined/wire"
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

	r := stats.NewReader(f)
	err = wire.Send(conn, r)
	fmt.Println(r.Total())
	return err
}
