package main

import (
	"io"
	"log"
	"net"
)

// relay joins each client of ln to the backend.
func relay(ln net.Listener, backend string) error {
	for {
		client, err := ln.Accept()
		if err != nil {
			return err
		}
		go forward(client, backend)
	}
}

func forward(client net.Conn, backend string) {
	defer client.Close()
	server, err := net.Dial("tcp", backend)
	if err != nil {
		log.Print(err)
		return
	}
	defer server.Close()
	go func() {
		io.Copy(server, client)
		server.(*net.TCPConn).CloseWrite()
	}()

	replies := &counter{r: server}
	if _, err := io.Copy(client, replies); err != nil {
		log.Print(err)
	}
	log.Printf("relayed %d bytes to %s", replies.n, client.RemoteAddr())
}

// A counter counts the bytes that are read through it.
type counter struct {
	r io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}
