// Package loop_buffer_read_later prints what its loop leaves in the buffer.
//
//golden:kernel=none
package loop_buffer_read_later

import (
	"fmt"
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
	buf := make([]byte, 32<<10)
	for { // want `this loop does only what io.Copy does`
		n, err := f.Read(buf)
		if err != nil {
			break
		}
		if _, err := conn.Write(buf[:n]); err != nil {
			break
		}
	}
	fmt.Printf("%x\n", buf[:8])
	return nil
}
