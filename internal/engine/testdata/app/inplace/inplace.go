// Package inplace wraps a handler where it stands, and serves it from a table that no run follows.
package inplace

import "net/http"

// inner lies beneath static, and outer above it.
type (
	inner struct{ http.ResponseWriter }
	outer struct{ http.ResponseWriter }
)

type wrapsInner struct{ next http.Handler }

func (h *wrapsInner) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.next.ServeHTTP(inner{w}, r) }

type wrapsOuter struct{ next http.Handler }

func (h *wrapsOuter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.next.ServeHTTP(outer{w}, r) // want `hidden: outer has no ReadFrom.*sendfile`
}

type static struct{ next http.Handler }

func (h *static) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-File") == "" {
		h.next.ServeHTTP(w, r)
		return
	}
	http.ServeFile(w, r, "big")
}

func withStatic(next http.Handler) http.Handler { return &static{next} }

type site struct{ handler http.Handler }

type Hosts struct{ sites map[string]*site }

func (h *Hosts) Add(name string, first, second, third bool) {
	s := &site{handler: http.NotFoundHandler()}
	if first {
		s.handler = &wrapsInner{s.handler}
	}
	if second {
		s.handler = withStatic(s.handler)
	}
	if third {
		s.handler = &wrapsOuter{s.handler}
	}
	h.sites[name] = s
}

func (h *Hosts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.sites[r.Host].handler.ServeHTTP(w, r)
}
