// Package again has the same cause as its parent, and a finding of its own.
package again

import (
	"net"

	"example.com/kit"
)

func Send(conn *net.TCPConn) {
	kit.SendFile(conn, "big") // want `upstream: inside kit.SendFile.*sendfile`
}
