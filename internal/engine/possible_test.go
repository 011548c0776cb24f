package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine"
)

// TestPossibleInLibraries has exported functions that return wrappers, with no copy in sight.
func TestPossibleInLibraries(t *testing.T) {
	dir := extract(t, `-- go.mod --
module m
go 1.26
-- p.go --
package p

import (
	"crypto/cipher"
	"io"
	"io/fs"
	"net"
)

type File interface {
	io.ReadWriteCloser
	Stat() (fs.FileInfo, error)
}

type FS interface{ Open(name string) (File, error) }

type named struct {
	File
	name string
}

func Rooted(under FS, name string) (File, error) {
	f, err := under.Open("root/" + name)
	return &named{f, name}, err
}

type Tagged struct {
	net.Conn
	Tag string
}

func Concrete(c net.Conn) *Tagged { return &Tagged{c, "tag"} }

type packets struct{ net.Conn }

func (p packets) ReadFrom(b []byte) (int, net.Addr, error) {
	n, err := p.Read(b)
	return n, p.RemoteAddr(), err
}

func (p packets) WriteTo(b []byte, _ net.Addr) (int, error) { return p.Write(b) }

func Datagrams(c net.Conn) net.Conn { return packets{c} }

type sealed struct {
	net.Conn
	key cipher.Stream
}

func (s sealed) Read(b []byte) (int, error) {
	n, err := s.Conn.Read(b)
	s.key.XORKeyStream(b[:n], b[:n])
	return n, err
}

func (s sealed) Write(b []byte) (int, error) {
	s.key.XORKeyStream(b, b)
	return s.Conn.Write(b)
}

type outer struct{ net.Conn }

func OverCipher(c net.Conn, key cipher.Stream) net.Conn { return outer{sealed{c, key}} }
`)
	messages := map[string][]string{}
	for _, f := range analyze(t, engine.New(engine.Options{Checks: "possible"}), load(t, dir, nil, "./...")) {
		messages[f.fn] = append(messages[f.fn], claimOf(f))
	}
	assert.Equal(t, map[string][]string{
		"Rooted": {
			"*named has no WriteTo method, so a copy from it to a file could not use copy_file_range, if it wraps a file on disk",
		},
		"Concrete": {
			"*Tagged has no WriteTo method, so a relay from it could not use splice",
		},
	}, messages)
}
