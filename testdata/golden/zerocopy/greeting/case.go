// Package greeting needs its first Write, and says so.
//
//golden:kernel=sendfile
package greeting

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

type greeter struct {
	w       io.Writer
	greeted bool
}

func (g *greeter) Write(p []byte) (int, error) {
	if !g.greeted {
		g.greeted = true
		if _, err := g.w.Write([]byte("hello\n")); err != nil {
			return 0, err
		}
	}
	return g.w.Write(p)
}

func (g *greeter) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	if !g.greeted {
		return g, nil, nil
	}
	return g, g.w, nil
}

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	//zcvet:require
	n, err := zerocopy.Copy(&greeter{w: dst}, src)
	fmt.Println(n)
	return err
}
