package httpmodel

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// Middleware may wrap only some requests. A route's pattern answers the tests that
// it made, so that a wrapper for /api/ is not blamed for the files under /static/.
// Where the pattern cannot, what the test decides is undecided.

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
	p := pattern{mounts: isGroup || name == "Mount", anyMethod: isGroup || router == nil || router.TakesAnyMethod(name)}
	if slices.Contains(methods, strings.ToUpper(name)) {
		p.method = strings.ToUpper(name)
	}
	if router != nil && f.Arg < 2 {
		p.unknown = router.Matchers || f.Type == known.Fallback // otherwise it only adds middleware
		return p
	}
	a := interp.Nth(args, f.Arg-1).Only()
	if a == nil || a.Kind != interp.Text && a.Kind != interp.Zero {
		p.unknown, p.anyMethod = true, p.anyMethod && router != nil
		return p
	}
	path := a.Text
	if method, rest, ok := strings.Cut(path, " "); ok {
		p.method, p.anyMethod, path = method, false, strings.TrimSpace(rest)
	}
	if slash := strings.IndexByte(path, '/'); slash > 0 {
		path = path[slash:] // after a host
	}
	path, whole := strings.CutSuffix(path, "{$}")
	takesSubtree := p.mounts || router == nil && !whole && strings.HasSuffix(path, "/")
	p.path, p.wild, p.exact = path, a.Inexact, !a.Inexact && !takesSubtree
	if wildcard := strings.IndexAny(path, "{:*"); wildcard >= 0 {
		// A wildcard such as {name} takes one segment. Those with a colon, a star or dots may take more.
		if rest := path[wildcard:]; p.exact && !strings.ContainsAny(rest, ":*.") {
			p.segments = 1 + strings.Count(rest, "/")
		}
		p.path, p.exact, p.wild = path[:wildcard], false, true
	}
	return p
}

// A position is how far along the request's path the handlers so far have got.
type position struct {
	stripped string // what http.StripPrefix has taken off
	mounted  string // what routers have matched after that
	lost     bool
}

// resolve returns p with its path as the client sent it.
func (at position) resolve(p pattern, rt *router) pattern {
	if rt.known != nil {
		p.path = at.mounted + p.path
	}
	p.path, p.unknown = at.stripped+p.path, p.unknown || at.lost
	return p
}

func (p pattern) matches(path string) bool {
	rest, starts := strings.CutPrefix(path, p.path)
	if p.exact || !starts {
		return p.path == path
	}
	return p.segments == 0 || strings.Count(rest, "/") < p.segments
}

// A question is a test that the code has made of the request, and the paths on which it holds.
type question struct {
	kind      known.Question
	text      string
	holds     cond.Cond
	unsettled bool // a route since may have ruled out one of its answers
}

func (h *Model) ask(kind known.Question, operand interp.Value) cond.Cond {
	if kind == known.Rewrite {
		if h.Strict {
			h.questions, h.at.lost = nil, true
		}
		return cond.Never
	}
	q := question{kind: known.PathTest}
	if a := operand.Only(); a != nil && a.Kind == interp.Text && (kind == known.MethodIs || !h.at.lost) {
		if q.kind, q.text = kind, a.Text; kind != known.MethodIs {
			q.text = h.at.stripped + q.text
		}
	}
	for _, asked := range h.questions {
		if asked.kind == q.kind && asked.text == q.text && q.kind != known.PathTest {
			return asked.holds
		}
	}
	if q.holds = h.Conds.Fresh(); len(h.questions) < bound.Options {
		h.questions = append(slices.Clip(h.questions), q)
	}
	return q.holds
}

// An answer is what a question gives for the requests that take a route.
type answer uint8

const (
	unsettled answer = iota
	either
	yes
	no
)

// answer answers q for the requests that match p and none of the more specific siblings.
func (p pattern) answer(q question, siblings func(func(pattern) bool) bool) answer {
	takesEveryPath := (p.path == "" || p.path == "/") && !p.exact
	takesItFirst := func(other pattern) bool {
		isCloser := len(other.path) > len(p.path) && other.matches(q.text)
		takesAllAskedFor := q.kind == known.PathIs || !other.exact
		return isCloser && takesAllAskedFor && (other.method == "" || other.method == p.method)
	}
	switch {
	case q.kind == known.MethodIs && p.method == q.text:
		return yes
	case q.kind == known.MethodIs && p.method != "":
		return no
	case q.kind == known.MethodIs && p.anyMethod:
		return either
	case q.kind == known.MethodIs || p.unknown:
		return unsettled
	case q.kind == known.PathTest && takesEveryPath && !siblings(func(other pattern) bool { return other != p }):
		return either
	case q.kind == known.PathTest:
		return unsettled
	case q.kind == known.PathStarts && strings.HasPrefix(p.path, q.text), p.exact && p.path == q.text:
		return yes
	case !p.matches(q.text), siblings(takesItFirst):
		return no
	}
	return either
}

// take narrows the present path to the requests that take a route of rt.
func (h *Model) take(p pattern, rt *router) {
	at, full := h.at, h.at.resolve(p, rt)
	siblings := func(match func(pattern) bool) bool {
		return slices.ContainsFunc(rt.routes, func(other route) bool { return match(at.resolve(other.pattern, rt)) })
	}
	h.questions = slices.Clone(h.questions)
	for i, q := range h.questions {
		switch full.answer(q, siblings) {
		case yes:
			h.Path = h.Conds.And(h.Path, q.holds)
		case no:
			h.Path = h.Conds.AndNot(h.Path, q.holds)
		case unsettled:
			h.questions[i].unsettled = true
		}
	}
	if p.mounts {
		h.at.mounted, h.at.lost = at.mounted+strings.TrimSuffix(p.path, "/"), at.lost || p.unknown || p.wild
	}
}

// strip serves a handler with a prefix taken off the path.
func (h *Model) strip(site *interp.Site, prefix, handler interp.Value, args []interp.Value) {
	at := h.at
	if a := prefix.Only(); a != nil && a.IsConstant() {
		h.at.stripped, h.at.mounted = at.stripped+a.Text, ""
	} else {
		h.at.lost = true
	}
	h.ServeHTTP(site, handler, args...)
	h.at = at
}

// Undecided reports whether the paths when are chosen by a test of the request that no pattern settles.
func (h *Model) Undecided(when cond.Cond) bool {
	return slices.ContainsFunc(h.questions, func(q question) bool {
		decides := func(c cond.Cond) bool { return h.Conds.Implies(c, q.holds) || !h.Conds.Meet(c, q.holds) }
		return q.unsettled && decides(when) && !decides(h.Path)
	})
}
