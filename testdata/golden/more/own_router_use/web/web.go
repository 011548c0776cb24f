package web

import (
	"net/http"
)

type Router struct {
	mux   *http.ServeMux
	chain []func(http.Handler) http.Handler
}

func New() *Router                                         { return &Router{mux: http.NewServeMux()} }
func (r *Router) Use(m ...func(http.Handler) http.Handler) { r.chain = append(r.chain, m...) }
func (r *Router) Handle(pattern string, h http.Handler) {
	for _, m := range r.chain {
		h = m(h)
	}
	r.mux.Handle(pattern, h)
}

func (r *Router) ServeHTTP(w http.ResponseWriter, req *http.Request) { r.mux.ServeHTTP(w, req) }
