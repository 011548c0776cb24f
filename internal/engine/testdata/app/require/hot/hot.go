// Package hot demands a kernel copy of its callers.
package hot

import (
	"crypto/sha256"
	"io"
	"net"
	"os"
)

//zcvet:require
func Send(dst net.Conn, src *os.File) { send(dst, src) }

//zcvet:require
func Copy(dst io.Writer, src io.Reader) { io.Copy(dst, src) }

func send(dst io.Writer, src io.Reader) { io.Copy(dst, src) }

// A Store is filled in by an importer.
type Store interface{ Open() io.Reader }

//zcvet:require
func Serve(dst net.Conn, s Store) { io.Copy(dst, s.Open()) }

func Summed(r io.Reader) io.Reader { return io.TeeReader(r, sha256.New()) }
