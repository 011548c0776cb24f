// Package wrapsposts shows that only non-GET requests are audited; files are on a GET route.
//
//golden:kernel=sendfile
package wrapsposts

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
	mux.Handle("GET /", http.FileServer(http.Dir(e.Dir)))
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == "POST" {
			w = &statusWriter{w, 200}
		}
		mux.ServeHTTP(w, r)
	}))
}
