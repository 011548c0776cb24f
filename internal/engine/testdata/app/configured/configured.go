// Package configured passes a writer through another package's functional option.
package configured

import (
	"io"
	"net"
	"os"

	"example.com/app/configured/settings"
)

type plain struct{ io.Writer }

func Send(conn *net.TCPConn) {
	f, _ := os.Open("big")
	c := settings.New(settings.WithOut(plain{conn})) // want `hidden: plain has no ReadFrom.*sendfile`
	io.Copy(c.Out, f)
}
