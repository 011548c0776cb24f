// Package limit_outer_read_later prints what is left of the outer limit,
// which merging would change.
//
//golden:kernel=none
package limit_outer_read_later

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
	outer := &io.LimitedReader{R: io.LimitReader(f, e.Size), N: 1 << 30} // want `\*io.LimitedReader lies under a second limit`
	_, err = io.Copy(conn, outer)
	fmt.Println(outer.N)
	return err
}
