package httpmodel

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A pattern is what is known of the requests that take a route.
type pattern struct {
	method    string // or "" if it is not just one
	anyMethod bool   // it takes them all
	path      string // how their paths start
	exact     bool   // and end
	wild      bool   // a wildcard follows path
	segments  int    // if not 0: how many segments of a path follow it, with the one that it ends in
	unknown   bool   // path says nothing
	mounts    bool   // the router's own patterns behind it are relative to it
}

var methods = strings.Fields("GET HEAD POST PUT PATCH DELETE OPTIONS CONNECT TRACE")

// parsePattern reads the pattern that a router's function is given before its handlers.
func parsePattern(fn ir.Ref, f known.Func, args []interp.Value) pattern {
	_, name, _ := strings.Cut(fn.Name, ".")
	router, isGroup := known.RouterOf(fn.Pkg), f.Model != known.Route
	isServeMux := router == nil
	p := pattern{mounts: isGroup || name == "Mount"}
	p.anyMethod = isGroup || isServeMux || router.TakesAnyMethod(name)
	if slices.Contains(methods, strings.ToUpper(name)) { // r.Get("/", h)
		p.method = strings.ToUpper(name)
	}
	if hasPath := isServeMux || f.Arg >= 2; !hasPath {
		p.unknown = router.Matchers || known.PlacementOf(fn) == known.Fallback // otherwise it only adds middleware
		return p
	}
	text := interp.Nth(args, f.Arg-1).Only()
	if text == nil || text.Kind != interp.Text && text.Kind != interp.Zero {
		p.unknown = true
		p.anyMethod = p.anyMethod && !isServeMux // whose pattern may name one
		return p
	}
	p.readText(text, isServeMux)
	return p
}

// readText fills in what a pattern such as "GET example.com/files/{name}" says. An inexact text is only its start.
func (p *pattern) readText(text *interp.Atom, isServeMux bool) {
	path := text.Text
	if method, rest, ok := strings.Cut(path, " "); ok {
		p.method, p.anyMethod, path = method, false, strings.TrimSpace(rest)
	}
	if slash := strings.IndexByte(path, '/'); slash > 0 {
		path = path[slash:] // after a host
	}
	path, isAnchored := strings.CutSuffix(path, "{$}")
	isSubtree := isServeMux && !isAnchored && strings.HasSuffix(path, "/")
	p.path, p.wild = path, text.Inexact
	p.exact = !text.Inexact && !isSubtree && !p.mounts
	if wildcard := strings.IndexAny(path, "{:*"); wildcard >= 0 {
		// A wildcard such as {name} takes one segment. Those with a colon, a star or dots may take more.
		if rest := path[wildcard:]; p.exact && !strings.ContainsAny(rest, ":*.") {
			p.segments = 1 + strings.Count(rest, "/")
		}
		p.path, p.exact, p.wild = path[:wildcard], false, true
	}
}

// A position is how far along the request's path the handlers so far have got.
type position struct {
	stripped string // what http.StripPrefix has taken off
	mounted  string // what routers have matched after that
	lost     bool   // some step was not a constant, so the two say nothing
}

// resolve returns p with its path as the client sent it.
func (at position) resolve(p pattern, rt *router) pattern {
	if rt.known != nil {
		p.path = at.mounted + p.path
	}
	p.path, p.unknown = at.stripped+p.path, p.unknown || at.lost
	return p
}

// matches reports whether a request for path may take the route.
func (p pattern) matches(path string) bool {
	rest, starts := strings.CutPrefix(path, p.path)
	if p.exact || !starts {
		return p.path == path
	}
	return p.segments == 0 || strings.Count(rest, "/") < p.segments
}
