// Package flush_each_write streams a file with a flush after each write, on
// purpose and without a length.
//
//golden:kernel=none
package flush_each_write

import (
	"io"
	"net/http"
	"os"

	"golden/rig"
)

type flusher struct {
	w io.Writer
	f http.Flusher
}

func (f flusher) Write(p []byte) (int, error) {
	defer f.f.Flush()
	return f.w.Write(p)
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer f.Close()
		io.Copy(flusher{w, w.(http.Flusher)}, f)
	}))
}
