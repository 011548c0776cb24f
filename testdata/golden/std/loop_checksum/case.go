// Package loopchecksum keeps a running checksum inside its copy loop. The
// checksum needs the bytes.
//
//golden:kernel=none
package loopchecksum

import (
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	var sum uint32
	buf := make([]byte, 32<<10)
	for {
		n, err := src.Read(buf)
		sum = crc32.Update(sum, crc32.IEEETable, buf[:n])
		if _, err := out.Write(buf[:n]); err != nil {
			return err
		}
		if err == io.EOF {
			fmt.Println(sum)
			return nil
		}
		if err != nil {
			return err
		}
	}
}
