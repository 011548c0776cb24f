// Package wrapsapipaths shows that the recorder is put on only for API paths.
//
//golden:kernel=sendfile
package wrapsapipaths

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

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

func logging(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/api/") {
			next.ServeHTTP(w, r)
			return
		}
		sw := &statusWriter{w, 200}
		next.ServeHTTP(sw, r)
		fmt.Println(sw.code)
	})
}

func Run(e rig.Env) error {
	mux := http.NewServeMux()
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) { json.NewEncoder(w).Encode(1) })
	mux.HandleFunc("/payload.bin", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, e.File) })
	return http.ListenAndServe(e.HTTP, logging(mux))
}
