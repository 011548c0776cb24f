// Package levels_wrap_midway passes both ends down four calls that swap their
// order, and the second of them wraps the connection.
//
//golden:kernel=none
package levels_wrap_midway

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type audit struct {
	dst  io.Writer
	sent int64
}

func (a *audit) Write(p []byte) (int, error) {
	n, err := a.dst.Write(p)
	a.sent += int64(n)
	return n, err
}

func publish(name string, r io.Reader, w io.Writer) error {
	if _, err := fmt.Fprintln(w, name); err != nil {
		return err
	}
	return audited(w, r)
}

func audited(w io.Writer, r io.Reader) error {
	a := &audit{dst: w} // want `hidden: \*audit has no ReadFrom.*sendfile`
	err := describe(r, a)
	fmt.Println("audit:", a.sent)
	return err
}

func describe(r io.Reader, w io.Writer) error {
	if n, err := transfer(w, r); err != nil {
		return fmt.Errorf("after %d bytes: %w", n, err)
	}
	return nil
}

func transfer(w io.Writer, r io.Reader) (int64, error) { return io.Copy(w, r) }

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
	return publish("payload.bin", f, conn)
}
