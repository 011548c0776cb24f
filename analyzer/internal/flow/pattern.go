package flow

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
)

// Middleware may wrap only some requests. A route's pattern answers the tests
// that it made, so that a wrapper for /api/ is not blamed for the files under /static/.

// A pattern is what is known of the requests that take a route.
type pattern struct {
	method string // or "" for any
	path   string // how their paths start, or "" if that is not known
	exact  bool   // and end
	eats   bool   // the patterns behind it may be relative to it
}

var methods = strings.Fields("GET HEAD POST PUT PATCH DELETE OPTIONS CONNECT TRACE")

// parsePattern reads the pattern that a router's function is given before its handlers.
func parsePattern(fn ir.Ref, f known.Func, args []value) (p pattern) {
	_, name, _ := strings.Cut(fn.Name, ".")
	isGroup := f.Model != known.Route
	if isGroup && f.Arg < 2 && name != "Subrouter" {
		return p // it only adds middleware
	}
	if slices.Contains(methods, strings.ToUpper(name)) {
		p.method = strings.ToUpper(name)
	}
	a := nth(args, f.Arg-1).only()
	if p.eats = a == nil || a.kind != zero && a.text != "/"; a == nil || a.kind != text {
		return p
	}
	path := a.text
	if method, rest, ok := strings.Cut(path, " "); ok {
		p.method, path = method, strings.TrimSpace(rest)
	}
	if !strings.HasPrefix(path, "/") {
		return p
	}
	p.path, p.exact = path, a.isConstant() && !isGroup && name != "Mount" && !strings.HasSuffix(path, "/")
	if wildcard := strings.IndexAny(path, "{:*"); wildcard >= 0 {
		p.path, p.exact = path[:wildcard], false
	}
	return p
}

func (p pattern) matches(path string) bool {
	return p.path == path || !p.exact && strings.HasPrefix(path, p.path)
}

// A question is a test that the code has made of the request, and the paths on which it holds.
type question struct {
	kind  ir.Question
	text  string
	holds cond.Cond
}

func (r *run) ask(kind ir.Question, operand value) cond.Cond {
	a := operand.only()
	if a == nil || a.kind != text || len(r.questions) >= maxOptions {
		return r.conds.Fresh()
	}
	for _, q := range r.questions {
		if q.kind == kind && q.text == a.text {
			return q.holds
		}
	}
	q := question{kind, a.text, r.conds.Fresh()}
	r.questions = append(slices.Clip(r.questions), q)
	return q.holds
}

// answer returns what q gives for the requests that match p and none of the more specific siblings.
func (p pattern) answer(q question, siblings []route) (holds, sure bool) {
	switch {
	case q.kind == ir.MethodIs:
		return q.text == p.method, p.method != ""
	case p.path == "":
		return false, false
	case q.kind == ir.PathStarts && strings.HasPrefix(p.path, q.text), p.exact && p.path == q.text:
		return true, true
	}
	return false, !p.matches(q.text) || slices.ContainsFunc(siblings, func(other route) bool {
		return len(other.path) > len(p.path) && other.matches(q.text) && (q.kind == ir.PathIs || !other.exact)
	})
}

// take narrows the present path to the requests that take a route.
func (r *run) take(p pattern, siblings []route) {
	if r.routed {
		p.path = "" // it may be relative to an outer route
	}
	r.routed = r.routed || p.eats
	for _, q := range r.questions {
		if holds, sure := p.answer(q, siblings); sure && holds {
			r.path = r.conds.And(r.path, q.holds)
		} else if sure {
			r.path = r.conds.AndNot(r.path, q.holds)
		}
	}
}
