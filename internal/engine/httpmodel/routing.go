package httpmodel

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// How a request goes through the routers that router.go has built.

// route serves one request, which may take any route of rt.
func (h *Model) route(rt *router, w, req interp.Value) {
	rt.unserved = false
	if rt.partial && rt.known != nil { // a ServeMux has no middleware to miss
		h.Guessed = true
	}
	args := []interp.Value{w, req}
	if rt.known != nil && rt.known.Context != "" {
		args = []interp.Value{h.newContext(rt.pkg, w, req)}
	}
	h.serveRouter(rt, args)
	hasFallbackField := rt.known != nil && rt.known.FallbackField != "" // r.NotFoundHandler = h, which no middleware covers
	if hasFallbackField && rt.self != nil && !rt.partial {
		h.serveRoutes(&router{routes: []route{{
			registered: registered{h.Get(rt.self, rt.known.FallbackField), cond.Always, new(interp.Site)},
			pattern:    pattern{anyMethod: true, unknown: true},
		}}}, args)
	}
}

// inherited returns the fallback that a mounted router takes from the nearest one above it that has one.
func (rt *router) inherited() []route {
	isFallback := func(r route) bool { return r.fallback }
	if !rt.nested || slices.ContainsFunc(rt.routes, isFallback) {
		return nil
	}
	for above := rt.parent; above != nil; above = above.parent {
		if i := slices.IndexFunc(above.routes, isFallback); i >= 0 {
			return above.routes[i : i+1]
		}
	}
	return nil
}

// newContext returns what a router gives its handlers in place of a writer. The router's own code makes it.
func (h *Model) newContext(pkg string, w, req interp.Value) (context interp.Value) {
	router, path := known.RouterOf(pkg), h.Path
	call := func(name string, args ...interp.Value) interp.Value {
		return interp.Nth(h.CallRef(new(interp.Site), ir.Ref{Pkg: pkg, Name: name}, args...), 0)
	}
	h.Privately(func() {
		if router.NewContext != "" {
			context = call(router.NewContext, nil, req, w)
			return
		}
		fresh := &h.NewObject(interp.Origin{}, nil).Address
		call(router.SetWriter, h.Address(fresh, router.WriterField), w)
		call(router.Reset, fresh.Value())
		context = fresh.Value()
	})
	h.Path = path
	return context
}

// OpenContext returns the context that a router out of sight gives a handler, or nil if t is none.
func (h *Model) OpenContext(t *ir.Type) interp.Value {
	if router := known.RouterOf(t.Decl.Pkg); router == nil || router.Context != t.Decl.Name {
		return nil
	}
	return h.newContext(t.Decl.Pkg, h.entering(t.Decl.Pkg, nil), nil)
}

// ServeNext serves a router that has routes which no request has been through, and reports whether there was one.
func (h *Model) ServeNext() bool {
	if len(h.routers) == 0 {
		return false
	}
	rt := h.routers[0]
	h.routers = h.routers[1:]
	if rt.unserved && !rt.mounted {
		h.Maybe(cond.Always, func() {
			h.acceptRequest()
			h.route(rt, h.entering(rt.pkg, rt.self), nil)
		})
	}
	return true
}

// IsRouter reports whether a handler is one that ServeNext will serve, if need be.
func (h *Model) IsRouter(a *interp.Atom) bool {
	c := a.Payload().Cell
	return c != nil && c.State != nil && len(c.State.(*router).routes) > 0
}

// entering returns the writers that the graph says a router is given, or else an open one.
func (h *Model) entering(pkg string, self *interp.Atom) interp.Value {
	var nodes []*graph.Node
	if router := known.RouterOf(pkg); router != nil {
		if entry := ir.Lookup(h.Program, ir.Ref{Pkg: pkg, Name: router.Entry}); entry != nil {
			const writer = 2 // the register after the receiver
			nodes = append(nodes, h.Graph.Reg(entry, writer))
		}
	} else {
		nodes = h.Graph.MuxWriters(h.muxLabels(self))
	}
	if w := interp.NewLazy(nodes...); w.Kind == interp.Lazy {
		return w.Value()
	}
	return h.OpenValue(known.ResponseWriter, interp.Origin{})
}

// muxLabels returns a test for the labels that a ServeMux may be.
func (h *Model) muxLabels(mux *interp.Atom) func(*graph.Label) bool {
	return func(l *graph.Label) bool {
		switch a := mux.Payload(); {
		case mux == h.Standard(known.DefaultMuxVariable).Only():
			return l.Kind == graph.Variable
		case a.Kind == interp.Lazy:
			return slices.Contains(h.Labels(a), l)
		default:
			return a.IsUnknown() || l.At == a.Made
		}
	}
}

// serveRouter takes a request through the middleware of rt, and then to its routes.
func (h *Model) serveRouter(rt *router, args []interp.Value) {
	if rt.busy {
		return
	}
	rt.busy = true
	path := h.Path
	defer func() { rt.busy, h.Path = false, path }()
	if rt.chained() {
		h.runChain(rt, rt.middleware, args)
		return
	}
	handler := h.newHandler(interp.Origin{}, func(_ *interp.Site, args []interp.Value) { h.serveRoutes(rt, args) })
	h.MarkCalled(handler.Only())
	for _, m := range slices.Backward(rt.middleware) {
		if h.Narrow(path, m.when) {
			handler = h.Choose(m.when, h.wrapHandler(m, handler), handler)
		}
	}
	h.Path = path
	h.ServeHTTP(new(interp.Site), handler, args...)
}

// wrapHandler returns middleware(next). If the run cannot tell what that is, it may set headers, but is not taken to wrap.
func (h *Model) wrapHandler(middleware registered, next interp.Value) interp.Value {
	wrapped := interp.Nth(h.Machine.Call(middleware.site, middleware.value, []interp.Value{next}), 0)
	return h.Map(wrapped, func(a *interp.Atom) interp.Value {
		if !a.IsUnknown() {
			return a.Value()
		}
		h.Opaque(middleware.site, []interp.Value{next})
		h.Guessed = h.Guessed || a.Kind == interp.Lazy
		return next
	})
}

// A chain is the state of one chained middleware while it runs.
type chain struct {
	rest    func()    // runs the later middleware, and then the routes
	pending cond.Cond // the paths that have yet to go through those
	without cond.Cond // the paths on which this one was never added
}

// runChain runs middleware in the style of gin. The rest of the chain runs wherever one calls Next,
// and after it returns on the paths that have called neither that nor Abort.
func (h *Model) runChain(rt *router, middleware []registered, args []interp.Value) {
	if len(middleware) == 0 {
		h.serveRoutes(rt, args)
		return
	}
	outer, path, m := h.chain, h.Path, middleware[0]
	c := &chain{rest: func() { h.runChain(rt, middleware[1:], args) }, pending: path, without: h.Conds.Not(m.when)}
	h.chain = c
	if h.Narrow(path, m.when) {
		h.Machine.Call(m.site, m.value, args)
	}
	h.Path = path
	h.next()
	h.chain = outer
}

// next runs the rest of the chain on the present paths. A middleware may have several calls of Next:
//
//	if quiet(c.Request) {
//		c.Next()
//		return
//	}
//	c.Writer = &recorder{c.Writer}
//	c.Next()
func (h *Model) next() {
	c, caller := h.chain, h.Path
	if c == nil {
		return
	}
	// The paths without this middleware join those of its first call, which saves running the rest for them alone.
	h.Path = h.Conds.And(c.pending, h.Conds.Or(caller, c.without))
	c.pending = h.Conds.And(c.pending, h.Conds.Not(h.Path))
	h.chain = nil // Next does nothing in the handler at the end
	if h.Path != cond.Never {
		c.rest()
	}
	h.chain, h.Path = c, caller
}

// abort keeps the present paths from the rest of the chain.
func (h *Model) abort() {
	if c := h.chain; c != nil {
		c.pending = h.Conds.And(c.pending, h.Conds.Not(h.Path))
	}
}

// serveRoutes runs each route by itself, since one request takes only one.
func (h *Model) serveRoutes(rt *router, args []interp.Value) {
	path, before := h.Path, h.request
	for _, route := range append(slices.Clip(rt.routes), rt.inherited()...) {
		if route.group == nil && !route.value.Any(h.mayLead) {
			continue
		}
		h.Path = h.Conds.And(path, route.when)
		h.take(route.pattern, rt)
		if h.Path != cond.Never {
			h.Yield()
			h.Isolated(func() {
				if route.group != nil {
					h.serveRouter(route.group, args)
				} else {
					h.ServeHTTP(route.site, route.value, args...)
				}
			})
		}
		h.request = before
	}
	h.Path = path
	h.doubtLength(path) // for the code after the router: any route may have set one
}

// mayLead reports whether serving a handler may lead to one of the run's copies.
func (h *Model) mayLead(handler *interp.Atom) bool {
	fn, _ := h.Body(handler)
	if fn == nil {
		return handler.Kind != interp.Zero // it is out of sight
	}
	return h.Host.Leads(fn) || h.IsRouter(handler)
}
