// Package upstream uses the wrappers and copies of another module.
package upstream

import (
	"io"
	"net"
	"net/http"
	"os"

	"example.com/kit"
)

func Wrapper(conn *net.TCPConn) {
	f, _ := os.Open("big")
	io.Copy(conn, kit.Meter(f)) // want `hidden: \*kit.meter \(in example.com/kit\) has no WriteTo.*sendfile`
}

func Joined(conn *net.TCPConn) {
	f, _ := os.Open("big")
	kit.Pipe(conn, kit.Meter(f)) // want `hidden: \*kit.meter \(in example.com/kit\) has no WriteTo.*\(kit.go:\d+\).*sendfile`
}

func Kept(conn *net.TCPConn) {
	f, _ := os.Open("big")
	kit.Pipe(conn, kit.Forward(f))
	kit.SendBare(conn, "big")
}

func First(conn *net.TCPConn) {
	kit.SendFile(conn, "big") // want `upstream: inside kit.SendFile, \*kit.meter \(in example.com/kit\) has no WriteTo.*sendfile`
}

func SameCause(conn *net.TCPConn) { kit.SendFile(conn, "other") }

func OtherCause(w http.ResponseWriter, r *http.Request) {
	kit.Serve(w, r, "big") // want `upstream: inside kit.Serve, kit.writer \(in example.com/kit\) has no ReadFrom.*sendfile`
}
