// Package loopoverdecoder has a pure loop that also serves a source with a promoted WriteTo.
//
//golden:kernel=none
package loopoverdecoder

import (
	"bytes"
	"io"
	"net"
	"os"

	"golden/rig"
)

func pump(w io.Writer, r io.Reader) error {
	buf := make([]byte, 32<<10)
	for { // want `loop: this loop does only what io\.Copy does, but cannot use sendfile; end its body with zerocopy.Move`
		n, err := r.Read(buf)
		if n > 0 {
			if _, err := w.Write(buf[:n]); err != nil {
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

type masked struct{ *bytes.Reader }

func (m masked) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	for i := range p[:n] {
		p[i] ^= 0x20
	}
	return n, err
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

	if err := pump(conn, f); err != nil {
		return err
	}
	return pump(conn, masked{bytes.NewReader([]byte("trailer"))})
}
