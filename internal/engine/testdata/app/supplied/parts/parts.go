// Package parts leaves it to its importer what a field holds, and what a handler is given.
package parts

import (
	"io"
	"net"
	"os"
	"strings"
)

type plain struct{ io.Writer }

type Page struct{ Text io.Reader }

func Save(p Page) {
	f, _ := os.Create("page")
	io.Copy(plain{f}, p.Text)
}

type Export struct{ Data io.Reader }

func Store(e Export) {
	f, _ := os.Create("export")
	io.Copy(plain{f}, e.Data) // want `hidden: parts.plain has no ReadFrom`
}

func Overlay(backend *net.TCPConn) func(net.Conn) {
	return func(c net.Conn) { io.Copy(plain{c}, backend) }
}

func Public(backend *net.TCPConn) func(net.Conn) {
	return func(c net.Conn) { io.Copy(plain{c}, backend) } // want `hidden: parts.plain has no ReadFrom`
}

// Render has a caller here, and that passes memory.
func Render(text io.Reader) {
	f, _ := os.Create("page")
	io.Copy(plain{f}, text)
}

func Greet() { Render(strings.NewReader("hello")) }

// Import has none.
func Import(data io.Reader) {
	f, _ := os.Create("import")
	io.Copy(plain{f}, data) // want `hidden: plain has no ReadFrom.*if the source is a socket or file`
}
