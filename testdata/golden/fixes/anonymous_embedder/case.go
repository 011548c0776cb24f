// Package anonymous_embedder embeds a pass-through type in an anonymous
// struct whose Write comes from another field. A ReadFrom would be promoted
// in its place.
//
//golden:kernel=none
package anonymous_embedder

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"golden/rig"
)

type lease struct{ net.Conn }

func (lease) Close() error { return nil }

func take(c net.Conn) lease { return lease{c} } // want `lease has no ReadFrom method`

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
	var kept strings.Builder
	both := struct {
		lease
		io.Writer
	}{take(conn), &kept}
	_, err = io.Copy(both, io.LimitReader(strings.NewReader("private"), 9))
	fmt.Println(kept.String(), err)
	_, err = io.Copy(take(conn), f)
	return err
}
