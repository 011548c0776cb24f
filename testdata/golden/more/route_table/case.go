// Package route_table registers routes from a table. Only the JSON route is
// logged.
//
//golden:kernel=sendfile
package route_table

import (
	"io"
	"log"
	"net/http"

	"golden/rig"
)

type statusWriter struct {
	http.ResponseWriter
	code int
}

func (s *statusWriter) WriteHeader(code int) {
	s.code = code
	s.ResponseWriter.WriteHeader(code)
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sw := &statusWriter{ResponseWriter: w, code: http.StatusOK}
		next.ServeHTTP(sw, r)
		log.Println(r.URL.Path, sw.code)
	})
}

func Run(e rig.Env) error {
	routes := []struct {
		pattern string
		handler http.Handler
		logged  bool
	}{
		{"/health", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, "{}") }), true},
		{"/", http.FileServer(http.Dir(e.Dir)), false},
	}
	mux := http.NewServeMux()
	for _, rt := range routes {
		h := rt.handler
		if rt.logged {
			h = logged(h)
		}
		mux.Handle(rt.pattern, h)
	}
	return http.ListenAndServe(e.HTTP, mux)
}
