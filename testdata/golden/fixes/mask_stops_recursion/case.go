// Package mask_stops_recursion uses one mask both to keep a ReadFrom from
// calling itself and on a plain copy. A ReadFrom on the mask would overflow
// the stack.
//
//golden:kernel=none
package mask_stops_recursion

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"golden/rig"
)

type writeOnly struct{ io.Writer }

type lines struct{ n int }

func (l *lines) Write(p []byte) (int, error) {
	l.n += bytes.Count(p, []byte("\n"))
	return len(p), nil
}

func (l *lines) ReadFrom(r io.Reader) (int64, error) { return io.Copy(hide(l), r) }

func hide(w io.Writer) io.Writer { return writeOnly{w} } // want `writeOnly has no ReadFrom method`

func Run(e rig.Env) error {
	var l lines
	l.ReadFrom(io.LimitReader(strings.NewReader("a\nb\n"), 9))
	fmt.Println(l.n)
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
	_, err = io.Copy(hide(conn), f)
	return err
}
