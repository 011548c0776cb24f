// Package method_would_be_promoted loses sendfile to a plain counting writer
// that a masking writer embeds. A ReadFrom added to the first would be
// promoted to the second and skip the mask.
//
//golden:kernel=none
package method_would_be_promoted

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type counter struct {
	w io.Writer
	n int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}

type masker struct {
	*counter
	key byte
}

func (m masker) Write(p []byte) (int, error) {
	masked := make([]byte, len(p))
	for i, b := range p {
		masked[i] = b ^ m.key
	}
	return m.counter.Write(masked)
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

	c := &counter{w: conn} // want `hidden: \*counter has no ReadFrom.*sendfile`
	if _, err := io.CopyN(masker{c, 0x5a}, f, 4096); err != nil {
		return err
	}
	_, err = io.Copy(c, f)
	fmt.Println(c.n)
	return err
}
