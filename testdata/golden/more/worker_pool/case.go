// Package worker_pool hands jobs to a pool of workers. Each job's source is
// counted.
//
//golden:kernel=none
package worker_pool

import (
	"io"
	"net"
	"os"

	"golden/rig"
)

type meter struct {
	r io.Reader
	n int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.n += int64(n)
	return n, err
}

type job struct {
	dst  io.Writer
	src  io.Reader
	done chan error
}

func worker(jobs <-chan job) {
	for j := range jobs {
		_, err := io.Copy(j.dst, j.src)
		j.done <- err
	}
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
	jobs := make(chan job)
	defer close(jobs)
	for range 3 {
		go worker(jobs)
	}
	done := make(chan error)
	jobs <- job{conn, &meter{r: f}, done} // want `hidden: \*meter has no WriteTo.*sendfile`
	return <-done
}
