// Package folder wraps only the root of a file system, which is a folder and is never copied.
package folder

import (
	"io"
	"net"
	"net/http"
	"os"
)

type root struct{ http.File }

func open(name string, mount int) http.File {
	switch mount {
	case 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16:
		f, _ := os.Open(name)
		return f
	}
	if len(name) > 1 || len(os.Args) > 1 || len(os.Args) > 2 || len(os.Args) > 3 || len(os.Args) > 4 || len(os.Args) > 5 {
		if len(name) > 9 {
			f, _ := os.Open(name + ".gz")
			return f
		}
	}
	f, _ := os.Open(name)
	if name == "/" {
		return root{f}
	}
	return f
}

func Send(conn *net.TCPConn, name string, mount int) { io.Copy(conn, open(name, mount)) }

// A guess is enough for silence, but not for a promise.
func Index(conn *net.TCPConn, path string) {
	f, _ := os.Open("index.html")
	var page http.File = f
	if path == "/" {
		page = root{f}
	}
	//zcvet:require
	io.Copy(conn, page) // want `require: .*most likely a folder`
}
