// Package unexported_conn dials through a package whose net.Conn is an
// unexported wrapper, so the download is not spliced into the file.
//
//golden:kernel=none
package unexported_conn

import (
	"fmt"
	"io"
	"os"

	"golden/flow/unexported_conn/internal/pool"
	"golden/rig"
)

func Run(e rig.Env) error {
	conn, err := pool.Dial(e.Source)
	if err != nil {
		return err
	}
	defer conn.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()

	n, err := io.Copy(out, conn)
	fmt.Println(n, "bytes,", pool.Active(), "active")
	return err
}
