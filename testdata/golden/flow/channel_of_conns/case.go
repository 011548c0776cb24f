// Package channel_of_conns queues accepted connections on a channel with
// their arrival order attached. The worker receives the wrapper, so the
// upload is not spliced.
//
//golden:kernel=none
package channel_of_conns

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type queued struct {
	net.Conn
	seq int
}

func acceptAll(ln net.Listener, queue chan<- net.Conn) {
	defer close(queue)
	for seq := 0; ; seq++ {
		conn, err := ln.Accept()
		if err != nil {
			return
		}
		queue <- queued{conn, seq} // want `hidden: queued has no WriteTo.*splice`
	}
}

func Run(e rig.Env) error {
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	ln, err := net.Listen("tcp", e.Push)
	if err != nil {
		return err
	}
	defer ln.Close()

	queue := make(chan net.Conn, 8)
	go acceptAll(ln, queue)
	for conn := range queue {
		n, err := io.Copy(out, conn)
		fmt.Println(n, err)
		conn.Close()
	}
	return nil
}
