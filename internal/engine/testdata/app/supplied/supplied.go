// Package supplied gives memory to one of each pair in package parts, and a file or a socket to the other.
package supplied

import (
	"net"
	"os"
	"strings"

	"example.com/app/supplied/parts"
)

func Run(backend, client *net.TCPConn) {
	parts.Save(parts.Page{Text: strings.NewReader("text")})
	f, _ := os.Open("big")
	parts.Store(parts.Export{Data: f})

	virtual, _ := net.Pipe()
	parts.Overlay(backend)(virtual)
	parts.Public(backend)(client)
}
