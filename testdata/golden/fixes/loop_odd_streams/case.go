// Package loop_odd_streams also gives its loop an empty source, one that
// fails midway, one that returns its last bytes with io.EOF, and a
// destination with no ReadFrom.
//
//golden:kernel=none fix=yes
package loop_odd_streams

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing/iotest"

	"golden/rig"
)

var errBroken = errors.New("broken")

// broken yields some bytes, and then fails.
type broken struct{ left int }

func (b *broken) Read(p []byte) (int, error) {
	if b.left == 0 {
		return 0, errBroken
	}
	n := min(len(p), b.left)
	clear(p[:n])
	b.left -= n
	return n, nil
}

func pump(dst io.Writer, src io.Reader) (int64, error) {
	var total int64
	buf := make([]byte, 32<<10)
	for { // want `this loop does only what io.Copy does`
		n, err := src.Read(buf)
		if n > 0 {
			written, err := dst.Write(buf[:n])
			total += int64(written)
			if err != nil {
				return total, fmt.Errorf("pump: %w", err)
			}
		}
		if err == io.EOF {
			break
		} else if err != nil {
			return total, fmt.Errorf("pump: %w", err)
		}
	}
	return total, nil
}

func Run(e rig.Env) error {
	var kept strings.Builder
	for _, r := range []io.Reader{strings.NewReader(""), &broken{100_000}, iotest.DataErrReader(strings.NewReader("last"))} {
		n, err := pump(&kept, r)
		fmt.Println(n, kept.Len(), err)
	}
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
	n, err := pump(conn, f)
	fmt.Println(n)
	return err
}
