// Package store knows enough to report its own losses.
package store

import (
	"io"
	"net"
	"os"

	"example.com/kit"
)

type plain struct{ io.Reader }

func Send(conn *net.TCPConn, name string) {
	f, _ := os.Open(name)
	io.Copy(conn, plain{f}) // want `hidden: plain has no WriteTo.*sendfile`
}

func SendByKit(conn *net.TCPConn, name string) {
	kit.SendFile(conn, name) // want `upstream: inside kit.SendFile.*sendfile`
}

// SendAny may be given a buffer, so its finding waits for a caller.
func SendAny(conn *net.TCPConn, r io.Reader) { io.Copy(conn, plain{r}) } // want `hidden: store.plain has no WriteTo.*sendfile`
