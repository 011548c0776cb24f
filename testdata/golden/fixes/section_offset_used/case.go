// Package section_offset_used sends a section of a file between two reads of
// its header. Seeking and limiting would restore sendfile but move the offset
// that the second read relies on.
//
//golden:kernel=none
package section_offset_used

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

const headerSize = 16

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

	var magic, version [headerSize / 2]byte
	if _, err := io.ReadFull(f, magic[:]); err != nil {
		return err
	}
	n, err := io.Copy(conn, io.NewSectionReader(f, headerSize, e.Size-2*headerSize)) // want `hidden: \*io.SectionReader has no WriteTo.*sendfile`
	if err != nil {
		return err
	}
	_, err = io.ReadFull(f, version[:])
	fmt.Printf("%d bytes, magic %x, version %x\n", n, magic, version)
	return err
}
