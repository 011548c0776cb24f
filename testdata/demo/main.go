// Demo is a small file server with an access log, and a TCP relay in front of
// it. Three of its copies lose the kernel path, and two keep it:
//
//	go run ./cmd/zcvet ./testdata/demo
//
// To watch it under strace, serve a folder and fetch a large file from
// /files/NAME, /export/NAME or /raw/NAME:
//
//	go run ./testdata/demo -dir DIR
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
)

func main() {
	dir := flag.String("dir", ".", "the `folder` to serve")
	addr := flag.String("http", "127.0.0.1:8080", "the file server's `address`")
	front := flag.String("relay", "127.0.0.1:8081", "the relay's `address`")
	flag.Parse()

	ln, err := net.Listen("tcp", *front)
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(relay(ln, *addr)) }()

	log.Printf("serving %s on %s, and through the relay on %s", *dir, *addr, *front)
	log.Fatal(http.ListenAndServe(*addr, routes(*dir)))
}
