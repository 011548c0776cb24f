// Package stops_at_cancel checks a context before each write and is cancelled
// in the middle of a download. Dropping the wrapper, or checking only once in
// a ReadFrom, would store the rest too.
//
//golden:kernel=none
package stops_at_cancel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"golden/rig"
)

const keep = 3 << 20

type cancelWriter struct {
	ctx context.Context
	w   io.Writer
}

func (c cancelWriter) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}

// feed sends data, and cancels as soon as the first part of it is in out.
func feed(addr string, data []byte, out *os.File, cancel func()) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer conn.Close()
	conn.Write(data[:keep])
	for {
		if info, err := out.Stat(); err != nil || info.Size() >= keep {
			break
		}
		time.Sleep(time.Millisecond)
	}
	cancel()
	conn.Write(data[keep:])
}

func Run(e rig.Env) error {
	data, err := os.ReadFile(e.File)
	if err != nil {
		return err
	}
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer ln.Close()

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go feed(ln.Addr().String(), data, out, cancel)
	conn, err := ln.Accept()
	if err != nil {
		return err
	}
	defer conn.Close()
	n, err := io.Copy(cancelWriter{ctx, out}, conn) // want `^hidden: cancelWriter has no ReadFrom method`
	fmt.Println("stored", n)
	if errors.Is(err, context.Canceled) {
		fmt.Println("cancelled")
		return nil
	}
	return err
}
