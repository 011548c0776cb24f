// Package screened picks ReadFrom by the type of the source, by a test whose answer a run may lose.
package screened

import "net"

type hidden struct{ net.Conn }

type reaches struct{ net.Conn }

var current, other net.Conn

func Dial() {
	current, _ = net.Dial("tcp", "")
	other, _ = net.Dial("tcp", "")
}

func Wrap() {
	current = hidden{current}
	other = reaches{other} // want `hidden: reaches has no WriteTo`
}

// isSocket says no only at a depth that no run gets to.
func isSocket(c net.Conn, tries int) bool {
	if _, ok := c.(*net.TCPConn); ok {
		return true
	}
	return tries > 0 && isSocket(c, tries-1)
}

func Screened(dst *net.TCPConn) {
	if src := current; isSocket(src, 9) {
		dst.ReadFrom(src)
	}
}

// The answer is known here, and lets the wrapper through.
func Followed(dst *net.TCPConn) {
	src := other
	if _, ok := src.(*net.TCPConn); !ok {
		dst.ReadFrom(src)
	}
}
