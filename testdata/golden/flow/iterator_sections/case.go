//go:build go1.23

// Package iterator_sections ranges over an iterator that yields the file as
// sections of 1 MiB, none of which can use sendfile.
//
//golden:kernel=none
package iterator_sections

import (
	"fmt"
	"io"
	"iter"
	"net"
	"os"

	"golden/rig"
)

func chunks(f *os.File, size, step int64) iter.Seq2[int64, io.Reader] {
	return func(yield func(int64, io.Reader) bool) {
		for off := int64(0); off < size; off += step {
			if !yield(off, io.NewSectionReader(f, off, step)) { // want `hidden: \*io.SectionReader has no WriteTo.*sendfile`
				return
			}
		}
	}
}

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

	for off, chunk := range chunks(f, e.Size, 1<<20) {
		n, err := io.Copy(conn, chunk)
		if err != nil {
			return err
		}
		fmt.Println(off, n)
	}
	return nil
}
