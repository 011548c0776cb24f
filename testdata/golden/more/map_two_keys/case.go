// Package map_two_keys keeps a counted log and a bare connection in one map,
// and copies to the connection.
//
//golden:kernel=sendfile
package map_two_keys

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type tally struct {
	w io.Writer
	n int64
}

func (t *tally) Write(p []byte) (int, error) {
	n, err := t.w.Write(p)
	t.n += int64(n)
	return n, err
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
	outputs := map[string]io.Writer{"log": &tally{w: os.Stdout}, "data": conn}
	fmt.Fprintln(outputs["log"], "sending")
	_, err = io.Copy(outputs["data"], f)
	return err
}
