package send

import (
	"io"
	"net"
	"os"
)

type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

// Send sends a file, and returns how much of it was read.
func Send(conn *net.TCPConn, name string) (int64, error) {
	f, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	c := &counter{r: f}
	_, err = io.Copy(conn, c)
	return c.n, err
}

// Relay passes on what one connection sends to another.
func Relay(to, from *net.TCPConn) (int64, error) {
	reçu := &counter{r: from}
	_, err := io.Copy(to, reçu)
	return reçu.n, err
}
