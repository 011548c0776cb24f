// Package field_two_instances makes two jobs with one constructor: a note for
// a counted connection, and a file for the bare one. The fields are shared by
// type only, so the file keeps sendfile.
//
//golden:kernel=sendfile
package field_two_instances

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"golden/rig"
)

type overhead struct {
	w     io.Writer
	bytes int64
}

func (o *overhead) Write(p []byte) (int, error) {
	n, err := o.w.Write(p)
	o.bytes += int64(n)
	return n, err
}

type job struct {
	dst io.Writer
	src io.Reader
}

func newJob(dst io.Writer, src io.Reader) *job { return &job{dst: dst, src: src} }

func (j *job) run() error {
	n, err := io.Copy(j.dst, j.src)
	fmt.Println("job moved", n)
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

	o := &overhead{w: conn}
	note := newJob(o, strings.NewReader("one file follows\n"))
	data := newJob(conn, f)
	if err := note.run(); err != nil {
		return err
	}
	fmt.Println("overhead", o.bytes)
	return data.run()
}
