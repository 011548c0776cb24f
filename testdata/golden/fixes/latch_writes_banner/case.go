// Package latch_writes_banner sends a banner before its first byte. An empty
// copy must not send it.
//
//golden:kernel=none fix=yes
package latch_writes_banner

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"

	"golden/rig"
)

type greeter struct {
	conn    net.Conn
	once    sync.Once
	greeted bool
}

func (g *greeter) Write(p []byte) (int, error) {
	g.once.Do(func() { fmt.Println("hello") })
	g.greeted = true
	return g.conn.Write(p)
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
	g := &greeter{conn: conn} // want `\*greeter has no ReadFrom method`
	_, err = io.Copy(g, io.LimitReader(strings.NewReader(""), 1))
	fmt.Println(g.greeted, err)
	_, err = io.Copy(g, f)
	fmt.Println(g.greeted)
	return err
}
