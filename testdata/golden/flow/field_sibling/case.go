// Package field_sibling keeps a counted and a bare view of one connection in
// two fields. Commands use the first and files use the second, with sendfile.
//
//golden:kernel=sendfile
package field_sibling

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type chatter struct {
	w     io.Writer
	bytes int64
}

func (c *chatter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.bytes += int64(n)
	return n, err
}

type client struct {
	control io.Writer
	data    io.Writer
}

func newClient(conn net.Conn) (*client, *chatter) {
	c := &chatter{w: conn}
	return &client{control: c, data: conn}, c
}

func (c *client) store(name string, r io.Reader) error {
	if _, err := fmt.Fprintln(c.control, "STORE", name); err != nil {
		return err
	}
	_, err := io.Copy(c.data, r)
	return err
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

	c, chat := newClient(conn)
	err = c.store("payload.bin", f)
	fmt.Println("control bytes", chat.bytes)
	return err
}
