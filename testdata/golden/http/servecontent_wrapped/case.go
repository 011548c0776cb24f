// Package servecontentwrapped passes http.ServeContent a counting
// io.ReadSeeker. It copies with io.CopyN, so even a forwarding WriteTo would
// not be consulted.
//
//golden:kernel=none
package servecontentwrapped

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"golden/rig"
)

type served struct {
	io.ReadSeeker
	n int64
}

func (s *served) Read(p []byte) (int, error) {
	n, err := s.ReadSeeker.Read(p)
	s.n += int64(n)
	return n, err
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer f.Close()
		s := &served{ReadSeeker: f} // want `hidden: \*served hides the .*sendfile`
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, r, "payload.bin", time.Time{}, s)
		fmt.Println(s.n)
	}))
}
