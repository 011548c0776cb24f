// Package own_router_use has a router of its own, with a list of middleware
// that it applies in a loop.
//
//golden:kernel=none
package own_router_use

import (
	"log"
	"net/http"

	"golden/more/own_router_use/web"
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
		sw := &statusWriter{ResponseWriter: w, code: http.StatusOK} // want `hidden: \*statusWriter has no ReadFrom.*sendfile`
		next.ServeHTTP(sw, r)
		log.Println(r.URL.Path, sw.code)
	})
}

func Run(e rig.Env) error {
	r := web.New()
	r.Use(logged)
	r.Handle("/", http.FileServer(http.Dir(e.Dir)))
	return http.ListenAndServe(e.HTTP, r)
}
