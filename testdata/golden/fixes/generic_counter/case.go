// Package generic_counter counts through a generic reader. A forwarding
// WriteTo needs both type parameters on its receiver and must convert the
// count to one of them.
//
//golden:kernel=none fix=yes
package generic_counter

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type counter[R io.Reader, N ~int64 | ~uint64] struct {
	src   R
	total N
}

func (c *counter[R, N]) Read(p []byte) (int, error) {
	n, err := c.src.Read(p)
	c.total += N(n)
	return n, err
}

func Run(e rig.Env) error {
	conn, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer conn.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()

	c := &counter[net.Conn, uint64]{src: conn} // want `hidden: \*counter has no WriteTo.*splice`
	_, err = io.Copy(out, c)
	fmt.Println(c.total)
	return err
}
