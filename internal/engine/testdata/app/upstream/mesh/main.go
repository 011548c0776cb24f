// Mesh leads to a dependency's wrapper, and only imports the copy that loses by it. That is no finding.
package main

import (
	"net"

	"example.com/kit/mesh"
)

func main() {
	l, _ := net.Listen("tcp", "127.0.0.1:0")
	mesh.Join(l)
}
