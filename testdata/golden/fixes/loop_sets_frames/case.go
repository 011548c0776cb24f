// Package loop_sets_frames also uses its loop on a writer that frames each
// call, so the size of the buffer shows in the bytes.
//
//golden:kernel=none
package loop_sets_frames

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"golden/rig"
)

// framer puts each Write's length before it.
type framer struct{ frames bytes.Buffer }

func (f *framer) Write(p []byte) (int, error) {
	fmt.Fprintf(&f.frames, "%d:%s", len(p), p)
	return len(p), nil
}

func pump(dst io.Writer, src io.Reader) error {
	buf := make([]byte, 1000)
	for { // want `this loop does only what io.Copy does`
		n, err := src.Read(buf)
		if n > 0 {
			if _, err := dst.Write(buf[:n]); err != nil {
				return err
			}
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func Run(e rig.Env) error {
	var fr framer
	pump(&fr, io.LimitReader(strings.NewReader(strings.Repeat("x", 2500)), 2500))
	fmt.Println(fr.frames.Len())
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
	return pump(conn, f)
}
