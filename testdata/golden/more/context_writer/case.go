// Package context_writer carries a counting writer in a context.
//
//golden:kernel=none
package context_writer

import (
	"context"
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

type outKey struct{}

func emit(ctx context.Context, f *os.File) error {
	_, err := io.Copy(ctx.Value(outKey{}).(io.Writer), f)
	return err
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
	return emit(context.WithValue(context.Background(), outKey{}, &tally{w: conn}), f) // want `hidden: \*tally has no ReadFrom.*sendfile`
}
