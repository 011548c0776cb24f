// Package silent makes the same loss in a plain, a generated and a test file.
package silent

import (
	"io"
	"net"
	"os"
)

type plain struct{ io.Reader }

func Written(conn *net.TCPConn) {
	f, _ := os.Open("big")
	io.Copy(conn, plain{f}) // want `hidden: plain has no WriteTo.*sendfile`
}

// Generated code is still followed.
func ThroughGenerated(conn *net.TCPConn) {
	f, _ := os.Open("big")
	io.Copy(conn, pass(plain{f})) // want `hidden: plain has no WriteTo.*sendfile`
}

// Only a test gives Send a wrapper.
func Send(conn *net.TCPConn, r io.Reader) { io.Copy(conn, r) }
