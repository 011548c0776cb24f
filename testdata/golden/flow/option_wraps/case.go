// Package option_wraps passes a functional option that replaces the upload's
// source with a progress reader.
//
//golden:kernel=none
package option_wraps

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

type upload struct {
	src  io.Reader
	name string
}

type option func(*upload)

func withName(name string) option {
	return func(u *upload) { u.name = name }
}

func withProgress(report func(int)) option {
	return func(u *upload) { u.src = &notifier{u.src, report} } // want `hidden: \*notifier has no WriteTo.*sendfile`
}

type notifier struct {
	r      io.Reader
	report func(int)
}

func (n *notifier) Read(p []byte) (int, error) {
	got, err := n.r.Read(p)
	n.report(got)
	return got, err
}

func send(w io.Writer, r io.Reader, opts ...option) error {
	u := upload{src: r}
	for _, opt := range opts {
		opt(&u)
	}
	n, err := io.Copy(w, u.src)
	fmt.Println(u.name, n)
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

	seen := 0
	err = send(conn, f, withName("payload"), withProgress(func(n int) { seen += n }))
	fmt.Println("seen", seen)
	return err
}
