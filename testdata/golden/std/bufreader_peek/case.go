// Package bufreaderpeek peeks at a file's first bytes and then sends all of
// it. bufio.Reader.WriteTo writes what it holds and hands the rest to the
// file's WriteTo.
//
//golden:kernel=sendfile
package bufreaderpeek

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	br := bufio.NewReader(f)
	magic, err := br.Peek(4)
	if err != nil {
		return err
	}
	fmt.Printf("%x\n", magic)
	n, err := io.Copy(conn, br)
	fmt.Println(n)
	return err
}
