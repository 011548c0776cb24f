// Package helper_without_length sets download headers in a helper that forgets
// the length.
//
//golden:kernel=none fix=unsafe
package helper_without_length

import (
	"io"
	"net/http"
	"os"
	"path/filepath"

	"golden/rig"
)

func attachment(h http.Header, name string) {
	h.Set("Content-Type", "application/octet-stream")
	h.Set("Content-Disposition", "attachment; filename="+name)
}

type server struct{ dir string }

func (s *server) download(w http.ResponseWriter, r *http.Request) {
	f, err := os.Open(filepath.Join(s.dir, r.PathValue("name")))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer f.Close()
	attachment(w.Header(), r.PathValue("name"))
	io.Copy(w, f) // want `chunked: the reply has no Content-Length.*sendfile`
}

func Run(e rig.Env) error {
	s := &server{dir: e.Dir}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{name}", s.download)
	return (&http.Server{Addr: e.HTTP, Handler: mux}).ListenAndServe()
}
