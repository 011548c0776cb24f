// Package throttle paces a copy by sleeping after each read. A rate limit
// needs the copy to come in small steps.
//
//golden:kernel=none
package throttle

import (
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"golden/rig"
)

type throttled struct {
	r              io.Reader
	bytesPerSecond int64
}

func (t throttled) Read(p []byte) (int, error) {
	n, err := t.r.Read(p)
	time.Sleep(time.Duration(n) * time.Second / time.Duration(t.bytesPerSecond))
	return n, err
}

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
	n, err := io.Copy(conn, throttled{r: f, bytesPerSecond: 256 << 20})
	fmt.Println(n)
	return err
}
