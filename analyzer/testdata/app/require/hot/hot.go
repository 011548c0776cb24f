// Package hot demands a kernel copy of its callers.
package hot

import (
	"io"
	"net"
	"os"
)

//zcvet:require
func Send(dst net.Conn, src *os.File) { send(dst, src) }

//zcvet:require
func Copy(dst io.Writer, src io.Reader) { io.Copy(dst, src) }

func send(dst io.Writer, src io.Reader) { io.Copy(dst, src) }
