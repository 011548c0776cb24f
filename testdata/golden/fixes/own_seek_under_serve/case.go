// Package own_seek_under_serve serves a wrapper whose Read only forwards, but
// whose Seek hides a header.
//
//golden:kernel=none fix=yes
package own_seek_under_serve

import (
	"io"
	"net/http"
	"os"
	"time"

	"golden/rig"
)

type skipper struct{ f io.ReadSeeker }

func (s *skipper) Read(p []byte) (int, error) { return s.f.Read(p) }

func (s *skipper) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekStart {
		offset += 16
	}
	at, err := s.f.Seek(offset, whence)
	return at - 16, err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "payload.bin", time.Time{}, &skipper{f}) // want `\*skipper hides the file`
	}))
}
