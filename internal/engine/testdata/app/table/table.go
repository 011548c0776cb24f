// Package table has its copy in a variable whose type says nothing of streams.
package table

import (
	"io"
	"net"
	"os"
)

type plain struct{ io.Reader }

var Commands = map[string]func(address string){
	"send": func(address string) {
		f, _ := os.Open("big")
		conn, _ := net.Dial("tcp", address)
		io.Copy(conn, plain{f}) // want `hidden: plain has no WriteTo.*sendfile`
	},
}
