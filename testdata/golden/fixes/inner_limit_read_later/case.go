// Package inner_limit_read_later nests a limit for one part inside a budget
// whose N is printed afterwards. Merging the two would restore sendfile but
// leave the budget unspent.
//
//golden:kernel=none
package inner_limit_read_later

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

	budget := &io.LimitedReader{R: f, N: 10 << 20} // want `hidden: \*io.LimitedReader lies under a second limit.*sendfile`
	n, err := io.Copy(conn, io.LimitReader(budget, e.Size))
	fmt.Println(n, "sent,", budget.N, "left in the budget")
	return err
}
