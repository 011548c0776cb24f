// Package channels_kept_apart has two channels of net.Conn. Bare connections
// go to the worker, which splices, and wrapped ones go only to the goroutine
// that closes them.
//
//golden:kernel=splice
package channels_kept_apart

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type finished struct {
	net.Conn
	size int64
}

func (f finished) Close() error {
	fmt.Println("closing after", f.size)
	return f.Conn.Close()
}

func reap(done <-chan net.Conn) {
	for conn := range done {
		conn.Close()
	}
}

func work(out io.Writer, todo <-chan net.Conn, done chan<- net.Conn) {
	for conn := range todo {
		n, err := io.Copy(out, conn)
		if err != nil {
			fmt.Println(err)
		}
		done <- finished{conn, n}
	}
}

func Run(e rig.Env) error {
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	ln, err := net.Listen("tcp", e.Push)
	if err != nil {
		return err
	}
	defer ln.Close()

	todo, done := make(chan net.Conn), make(chan net.Conn)
	go work(out, todo, done)
	go reap(done)
	for {
		conn, err := ln.Accept()
		if err != nil {
			return err
		}
		todo <- conn
	}
}
