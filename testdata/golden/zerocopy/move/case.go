// Package move ends a loop between bare ends with Move.
//
//golden:kernel=splice
package move

import (
	"fmt"
	"io"
	"net"

	"golden/internal/zerocopy"
	"golden/rig"
)

func pump(dst io.Writer, src io.Reader, progress func(int64)) error {
	buf := make([]byte, 32<<10)
	for {
		n, err := src.Read(buf)
		if n > 0 {
			if _, err := dst.Write(buf[:n]); err != nil {
				return err
			}
			progress(int64(n))
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		if n == len(buf) {
			//zcvet:require
			moved, err := zerocopy.Move(dst, src)
			progress(moved)
			if err != nil {
				return err
			}
		}
	}
}

func Run(e rig.Env) error {
	src, err := net.Dial("unix", e.UnixSource)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	var total int64
	err = pump(dst, src, func(n int64) { total += n })
	fmt.Println(total)
	return err
}
