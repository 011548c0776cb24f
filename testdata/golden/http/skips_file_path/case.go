// Package skipsfilepath shows that the logger skips the very path that serves the file.
//
//golden:kernel=sendfile
package skipsfilepath

import (
	"net/http"

	"golden/rig"
)

type statusWriter struct {
	http.ResponseWriter
	code int
}

func (s *statusWriter) WriteHeader(c int) {
	s.code = c
	s.ResponseWriter.WriteHeader(c)
}

func Run(e rig.Env) error {
	mux := http.NewServeMux()
	mux.HandleFunc("/payload.bin", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, e.File) })
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/payload.bin" {
			w = &statusWriter{w, 200}
		}
		mux.ServeHTTP(w, r)
	}))
}
