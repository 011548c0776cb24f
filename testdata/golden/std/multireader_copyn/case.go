// Package multireadercopyn puts sniffed bytes back in front of a connection
// and copies a known length. The limit keeps the MultiReader's WriteTo from
// being called.
//
//golden:kernel=none
package multireadercopyn

import (
	"bytes"
	"fmt"
	"io"
	"net"

	"golden/rig"
)

func Run(e rig.Env) error {
	src, err := net.Dial("tcp", e.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	head := make([]byte, 8)
	if _, err := io.ReadFull(src, head); err != nil {
		return err
	}
	n, err := io.CopyN(conn, io.MultiReader(bytes.NewReader(head), src), e.Size) // want `hidden: io.MultiReader hides the .*splice`
	fmt.Println(n)
	return err
}
