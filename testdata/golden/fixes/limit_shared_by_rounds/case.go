// Package limit_shared_by_rounds spends one limit over several copies. Merged
// into each, it would start afresh.
//
//golden:kernel=none
package limit_shared_by_rounds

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
	budget := io.LimitReader(f, 3<<20) // want `\*io.LimitedReader lies under a second limit`
	for range 4 {
		n, err := io.Copy(conn, io.LimitReader(budget, 1<<20))
		fmt.Println(n, err)
	}
	return nil
}
