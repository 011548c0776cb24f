// Package conn_pool_channel borrows a connection from a pool, whose Close hook
// hides the socket.
//
//golden:kernel=none
package conn_pool_channel

import (
	"io"
	"net"
	"os"

	"golden/more/conn_pool_channel/pool"
	"golden/rig"
)

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	p := pool.New(func() (net.Conn, error) { return net.Dial("tcp", e.Sink) })
	defer p.Drain()
	c, err := p.Get()
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = io.Copy(c, f)
	return err
}
