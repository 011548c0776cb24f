// Server runs a dependency's server, whose own wrapper only the value graph brings to its copy.
// That is no finding, but the copy is not sure of the kernel either.
package main

import (
	"net"
	"os"

	"example.com/kit"
)

func main() {
	l, _ := net.Listen("tcp", "127.0.0.1:0")
	s := kit.Server{MaxConns: len(os.Args)}
	//zcvet:require
	s.Serve(l, "big") // want `require: .*kit.counted`
}
