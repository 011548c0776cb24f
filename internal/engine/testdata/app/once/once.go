// Package once does not repeat what another package of its module reports.
package once

import (
	"net"
	"os"

	"example.com/app/once/store"
)

func Reported(conn *net.TCPConn) {
	store.Send(conn, "big")
	store.SendByKit(conn, "big")
}

func FirstToKnow(conn *net.TCPConn) {
	f, _ := os.Open("big")
	store.SendAny(conn, f)
}
