// Package constructor_spares_files has a constructor that wraps every reader
// except an *os.File, so the file reaches io.Copy bare.
//
//golden:kernel=sendfile
package constructor_spares_files

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type logged struct{ r io.Reader }

func (l logged) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if err != nil && err != io.EOF {
		fmt.Println("read failed:", err)
	}
	return n, err
}

func logErrors(r io.Reader) io.Reader {
	if _, ok := r.(*os.File); ok {
		return r
	}
	return logged{r}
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

	n, err := io.Copy(conn, logErrors(f))
	fmt.Println(n)
	return err
}
