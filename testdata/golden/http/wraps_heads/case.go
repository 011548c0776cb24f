// Package wrapsheads shows that only HEAD requests get a wrapper.
//
//golden:kernel=sendfile
package wrapsheads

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
	files := http.FileServer(http.Dir(e.Dir))
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			w = &statusWriter{w, 200}
		}
		files.ServeHTTP(w, r)
	}))
}
