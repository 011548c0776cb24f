// Package loopsetspackets has a pure loop that also sends datagrams on loopback.
//
//golden:kernel=none
package loopsetspackets

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"golden/rig"
)

func pump(w io.Writer, r io.Reader) error {
	buf := make([]byte, 1200)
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
	pc, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer pc.Close()
	u, err := net.Dial("udp", pc.LocalAddr().String())
	if err != nil {
		return err
	}
	defer u.Close()
	if err := pump(u, strings.NewReader(strings.Repeat("m", 5000))); err != nil {
		return err
	}
	n, _, err := pc.ReadFrom(make([]byte, 65536))
	fmt.Println("first datagram:", n)
	return err
}
