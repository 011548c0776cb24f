// Package gzipwriter compresses a file on its way to a connection. The
// compressor needs the bytes.
//
//golden:kernel=none
package gzipwriter

import (
	"compress/gzip"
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
	zw, err := gzip.NewWriterLevel(conn, gzip.BestSpeed)
	if err != nil {
		return err
	}
	n, err := io.Copy(zw, f)
	if err != nil {
		return err
	}
	fmt.Println(n)
	return zw.Close()
}
