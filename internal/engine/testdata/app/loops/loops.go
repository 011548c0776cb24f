// Package loops has loops on concrete sockets, whose Read and Write are promoted from a private type.
package loops

import (
	"log"
	"net"
	"os"
)

func Send(conn *net.TCPConn) {
	f, _ := os.Open("big")
	buf := make([]byte, 32<<10)
	for { // want `loop: .*sendfile`
		n, err := f.Read(buf)
		if _, werr := conn.Write(buf[:n]); err != nil || werr != nil {
			return
		}
	}
}

func Receive(conn *net.UnixConn) {
	f, _ := os.Create("big")
	buf := make([]byte, 32<<10)
	for { // want `loop: .*splice`
		n, err := conn.Read(buf)
		if _, werr := f.Write(buf[:n]); err != nil || werr != nil {
			return
		}
	}
}

func Fatal(conn *net.TCPConn) {
	f, _ := os.Open("big")
	buf := make([]byte, 32<<10)
	for { // want `loop: this loop does only what io.Copy does`
		n, err := f.Read(buf)
		if err != nil {
			return
		}
		if m, err := conn.Write(buf[:n]); err != nil {
			log.Fatalf("after %d bytes: %v", m, err)
		}
	}
}
