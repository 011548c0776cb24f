package flow

import (
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// later holds what a run leaves for its end: code that nothing in sight called.
type later struct {
	uncalled []option // closures and handlers, with the paths that made them
	called   map[*atom]bool
	exposed  map[*atom]bool // given to code that could not be followed
	routers  []*router
	blocked  []func() // goroutines that found a channel empty
	starved  bool     // the present goroutine did
}

func (r *run) leaveForLater(a *atom) {
	if r.probe == nil && !r.quiet {
		r.uncalled = append(r.uncalled, option{r.path, a})
	}
}

func (r *run) markCalled(a *atom) {
	if r.probe != nil {
		return
	}
	if r.called == nil {
		r.called = map[*atom]bool{}
	}
	r.called[a.payload()] = true
}

// spawn runs a goroutine at once. If it receives from a channel that is still
// empty, it runs again at the end.
func (r *run) spawn(body func()) {
	path, starved := r.path, r.starved
	r.starved = false
	body()
	if r.starved && r.probe == nil {
		r.blocked = append(r.blocked, func() { r.path = path; body() })
	}
	r.path, r.starved = path, starved
}

// finish runs what the entry point left behind, the outermost handlers first.
func (r *run) finish(entry *ir.Func, results []value) {
	if r.quiet {
		return
	}
	returned := r.path
	maybe := func(path cond.Cond, body func()) {
		if r.path = r.conds.And(path, returned); r.path == cond.Never {
			r.path = path
		}
		r.path = r.conds.And(r.path, r.conds.Fresh())
		body()
	}
	for range 2 {
		blocked := r.blocked
		r.blocked = nil
		for _, again := range blocked {
			r.spawn(again)
		}
	}
	for _, result := range results {
		r.path = returned
		r.escape(result, place{}, entry)
		for _, o := range result {
			if o.kind == function || o.has("ServeHTTP") {
				maybe(o.when, func() { r.callUncalled(o.atom) })
			}
		}
	}
	for len(r.uncalled)+len(r.routers) > 0 && !r.exhausted() {
		// Closures that wrap a router are made after it, so they get the first chance to serve it.
		if n := len(r.uncalled); n > 0 {
			o := r.uncalled[n-1]
			r.uncalled = r.uncalled[:n-1]
			maybe(o.when, func() { r.callUncalled(o.atom) })
			continue
		}
		rt := r.routers[0]
		if r.routers = r.routers[1:]; rt.unserved && !rt.mounted {
			maybe(cond.Always, func() {
				r.newRequest(true)
				r.route(rt, r.writer(origin{}))
			})
		}
	}
}

// callUncalled calls a closure or handler as code out of sight would.
func (r *run) callUncalled(a *atom) {
	if r.called[a.payload()] {
		return
	}
	site := &callSite{origin: origin{via: a.via}}
	if a.payload().kind == function {
		a = a.payload()
	}
	fn := r.bodyOf(a)
	switch {
	case a.kind == box || a.closure.serves:
		if c := a.payload().cell; c == nil || c.router == nil || c.router.unserved && !c.router.mounted {
			r.newRequest(!r.exposed[a.payload()])
			r.serveHTTP(site, a.value(), r.writer(a.origin), nil)
		}
	case fn != nil && (fn.Handler || fn.Unit() == r.own && (mayMatter(fn) || len(fn.Params) == 0)):
		r.newRequest(fn.Handler && !r.exposed[a])
		args := r.parameters(fn, true)
		if a.closure.bound {
			args = args[1:]
		}
		for _, result := range r.callAtom(site, a, args) {
			r.escape(result, place{}, nil)
		}
	}
}

// bodyOf returns the summary of a closure, or nil.
func (r *run) bodyOf(a *atom) *ir.Func {
	if a.kind != function {
		return nil
	}
	return r.lookup(a.closure.ref)
}

// handOver deals with the arguments of a call that is not followed. Its
// callbacks are taken to run now, and its handlers at the end.
func (r *run) handOver(site *callSite, args []value) {
	for _, o := range slices.Concat(args...) {
		a := o.payload()
		switch fn := r.bodyOf(a); {
		case a.kind != function && !o.has("ServeHTTP") || !r.conds.Meet(r.path, o.when):
		case fn != nil && !fn.Handler && (site.std || !slices.ContainsFunc(fn.Params, func(t int32) bool { return t != 0 })):
			if r.markCalled(a); len(fn.Params) == 0 || mayMatter(fn) || r.probe != nil {
				r.spawn(func() {
					r.path = r.conds.And(r.path, o.when)
					r.callAtom(site, a, nil)
				})
			}
		default:
			if r.exposed == nil {
				r.exposed = map[*atom]bool{}
			}
			if r.exposed[a] = true; a.kind == function && !a.made.isValid() {
				r.leaveForLater(a)
			}
		}
	}
}

// mayMatter reports whether a callback is worth running when nothing in sight calls it.
func mayMatter(fn *ir.Func) bool { return fn.Leads || fn.Streams || fn.Handler }
