// Package option_on_other_call passes the wrapping option only when it sends
// a short manifest. The call that sends the file has no such option and keeps
// sendfile.
//
//golden:kernel=sendfile
package option_on_other_call

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"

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
	return func(u *upload) { u.src = &notifier{u.src, report} }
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
	manifest := strings.NewReader("payload.bin\n")
	if err := send(conn, manifest, withName("manifest"), withProgress(func(n int) { seen += n })); err != nil {
		return err
	}
	fmt.Println("seen", seen)
	return send(conn, f, withName("payload"))
}
