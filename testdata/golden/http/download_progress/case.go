// Package downloadprogress saves a response body through a counting writer.
// The body already hides the connection, so the wrapper loses nothing.
//
//golden:kernel=none
package downloadprogress

import (
	"fmt"
	"io"
	"net/http"
	"os"

	"golden/rig"
)

type saved struct {
	w io.Writer
	n int64
}

func (s *saved) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	s.n += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	resp, err := http.Get(e.URL)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	s := &saved{w: out}
	n, err := io.Copy(s, resp.Body)
	fmt.Println(n, s.n)
	return err
}
