// Package chi stands in for the router at this import path. It has only the
// names that the tests use, and none of that project's code.
package chi

import "net/http"

type Router interface {
	http.Handler
	Use(...func(http.Handler) http.Handler)
	With(...func(http.Handler) http.Handler) Router
	Route(string, func(Router)) Router
	Get(string, http.HandlerFunc)
}

type Mux struct {
	routes *http.ServeMux
	prefix string
	stack  []func(http.Handler) http.Handler
}

func NewRouter() *Mux { return &Mux{routes: http.NewServeMux()} }

func (m *Mux) Use(more ...func(http.Handler) http.Handler) { m.stack = append(m.stack, more...) }

func (m *Mux) With(more ...func(http.Handler) http.Handler) Router {
	return &Mux{m.routes, m.prefix, append(m.stack[:len(m.stack):len(m.stack)], more...)}
}

func (m *Mux) Route(prefix string, fill func(Router)) Router {
	sub := &Mux{m.routes, m.prefix + prefix, m.stack[:len(m.stack):len(m.stack)]}
	fill(sub)
	return sub
}

func (m *Mux) Get(path string, f http.HandlerFunc) {
	var h http.Handler = f
	for i := len(m.stack) - 1; i >= 0; i-- {
		h = m.stack[i](h)
	}
	m.routes.Handle("GET "+m.prefix+path, h)
}

func (m *Mux) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.routes.ServeHTTP(w, r) }
