// Package own_router_use_later registers its files before it adds the logging
// middleware, which so wraps only the API.
//
//golden:kernel=sendfile
package own_router_use_later

import (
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

type router struct {
	*http.ServeMux
	chain []func(http.Handler) http.Handler
}

func (r *router) use(m func(http.Handler) http.Handler) { r.chain = append(r.chain, m) }
func (r *router) route(pattern string, h http.Handler) {
	for i := len(r.chain) - 1; i >= 0; i-- {
		h = r.chain[i](h)
	}
	r.Handle(pattern, h)
}

func Run(e rig.Env) error {
	r := &router{ServeMux: http.NewServeMux()}
	r.route("/", http.FileServer(http.Dir(e.Dir)))
	r.use(logged)
	r.route("/api/", http.NotFoundHandler())
	return http.ListenAndServe(e.HTTP, r)
}
