package httpmodel

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// Middleware may wrap only some requests:
//
//	if strings.HasPrefix(r.URL.Path, "/api/") { w = &recorder{w} }
//	mux.ServeHTTP(w, r)
//
// A route's pattern answers the tests that were made before it, so the recorder is not blamed
// for the files under /static/. Where the pattern cannot, what the test decides is undecided.

// A question is a test that the code has made of the request, and the paths on which it holds.
type question struct {
	kind      known.Question
	text      string
	holds     cond.Cond
	unsettled bool // a route since may have ruled out one of its answers
}

// ask returns the paths on which a test of the request holds. operand is the constant that it compares with.
func (h *Model) ask(kind known.Question, operand interp.Value) cond.Cond {
	if kind == known.Rewrite { // r.URL.Path = "/api" + r.URL.Path, after which no route answers the earlier tests
		if h.Strict {
			h.questions, h.at.lost = nil, true
		}
		return cond.Never
	}
	q := question{kind: known.PathTest} // which is any that no pattern answers
	switch a := operand.Only(); {
	case a == nil || a.Kind != interp.Text:
	case kind == known.MethodIs:
		q.kind, q.text = kind, a.Text
	case !h.at.lost:
		q.kind, q.text = kind, h.at.stripped+a.Text
	}
	for _, asked := range h.questions {
		if asked.kind == q.kind && asked.text == q.text && q.kind != known.PathTest {
			return asked.holds
		}
	}
	q.holds = h.Conds.Fresh()
	if len(h.questions) < bound.Options {
		h.questions = append(slices.Clip(h.questions), q)
	}
	return q.holds
}

// An answer is what a question gives for the requests that take a route.
type answer uint8

const (
	unsettled answer = iota // the pattern does not say
	either                  // some requests for the route pass the test, and some fail it
	yes
	no
)

// answer answers q for the requests that match p and none of the more specific siblings.
func (p pattern) answer(q question, siblings func(func(pattern) bool) bool) answer {
	takesEveryPath := (p.path == "" || p.path == "/") && !p.exact
	takesItFirst := func(other pattern) bool {
		isCloser := len(other.path) > len(p.path) && other.matches(q.text)
		takesAllAskedFor := q.kind == known.PathIs || !other.exact
		takesMethod := other.method == "" || other.method == p.method
		return isCloser && takesAllAskedFor && takesMethod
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
