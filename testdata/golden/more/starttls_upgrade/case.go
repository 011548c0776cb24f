// Package starttls_upgrade upgrades the connection under its counter to TLS
// before it sends.
//
//golden:kernel=none
package starttls_upgrade

import (
	"crypto/tls"
	"io"
	"net"
	"os"

	"golden/rig"
)

type tally struct {
	w io.Writer
	n int64
}

func (t *tally) Write(p []byte) (int, error) {
	n, err := t.w.Write(p)
	t.n += int64(n)
	return n, err
}

type session struct{ conn net.Conn }

func (s *session) startTLS() { s.conn = tls.Client(s.conn, &tls.Config{InsecureSkipVerify: true}) }
func (s *session) send(f *os.File) error {
	_, err := io.Copy(&tally{w: s.conn}, f)
	return err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	raw, err := net.Dial("tcp", e.TLSSink)
	if err != nil {
		return err
	}
	s := &session{conn: raw}
	s.startTLS()
	defer s.conn.Close()
	return s.send(f)
}
