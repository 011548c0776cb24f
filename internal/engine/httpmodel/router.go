package httpmodel

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A router is the handlers registered on one value, and the middleware around them.
type router struct {
	pkg        string
	known      *known.Router // nil for an http.ServeMux
	middleware []registered
	early      int // how many of those run first, whenever the others were added
	routes     []route
	parent     *router
	latest     *router // for chained middleware, which covers only the routes added after it

	unserved bool // it has a route that no request has been through
	mounted  bool // another router serves it
	nested   bool // it is a group with a routing tree of its own
	busy     bool
	partial  bool // it is made outside the run, so it may have more routes and middleware
	self     *interp.Atom
}

// A registered is a handler or middleware, with the call that added it.
type registered struct {
	value interp.Value
	when  cond.Cond
	site  *interp.Site
}

// A route is a handler or a group.
type route struct {
	registered
	pattern
	group    *router
	fallback bool // it takes what no other route does
}

// everything is the pattern of a group that only adds middleware.
var everything = pattern{anyMethod: true}

// A chain is the state of chained middleware.
type chain struct {
	next func()
	ran  bool
}

// routerAt returns the router that a points to, or into.
func (h *Model) routerAt(a *interp.Atom, pkg string) *router {
	c := h.Target(a)
	if c == nil {
		return nil
	}
	for c.Parent != nil && c.Field != nil && c.Field.Owner.Pkg == pkg {
		c = c.Parent
	}
	if c.State == nil {
		c.State = &router{pkg: pkg, known: known.RouterOf(pkg), self: a, partial: a.Payload().IsUnknown() || a == h.Standard(known.DefaultMuxVariable).Only()}
	}
	return c.State.(*router)
}

func (rt *router) chained() bool { return rt.known != nil && rt.known.Style == known.Chained }

// group adds a router under rt, with middleware of its own.
func (h *Model) group(rt *router, site *interp.Site, prefix pattern, middleware []registered) *router {
	child := &router{pkg: rt.pkg, known: rt.known, middleware: middleware}
	h.addRoute(rt, route{registered: registered{when: h.Path, site: site}, pattern: prefix, group: child})
	return child
}

func (h *Model) addRoute(rt *router, added route) {
	if rt.latest != nil {
		rt = rt.latest
	}
	if added.group != nil {
		added.group.parent = rt
	}
	rt.routes = append(rt.routes, added)
	for rt.parent != nil {
		rt = rt.parent
	}
	if rt.unserved = true; !slices.Contains(h.routers, rt) {
		h.routers = append(h.routers, rt)
	}
}

// register returns the handlers among args, with variadic ones spread out.
func (h *Model) register(site *interp.Site, args []interp.Value) []registered {
	var all []registered
	add := func(v interp.Value) {
		all = append(all, registered{v, h.Path, site})
		h.Escape(v, ir.Shared) // other requests have been served before this one
		for _, o := range v {
			h.MarkCalled(o.Atom)
			if o.Payload().Cell != nil && o.Has(known.ServeHTTP) {
				h.routerAt(o.Atom, o.Type.Decl.Pkg).mounted = true
			}
		}
	}
	for _, arg := range args {
		if !arg.Any(h.isList) {
			add(arg)
			continue
		}
		h.Each(arg, func(a *interp.Atom) {
			elements, _ := h.Elements(a)
			for _, v := range elements {
				add(v)
			}
		})
	}
	return all
}

// isList reports whether a is the slice of a variadic parameter.
func (h *Model) isList(a *interp.Atom) bool {
	return a.Kind == interp.Pointer || a.Kind == interp.Zero ||
		a.Kind == interp.Lazy && slices.ContainsFunc(h.Labels(a), func(l *graph.Label) bool { return l.Kind == graph.Cell })
}

func (h *Model) routerCall(site *interp.Site, ref ir.Ref, f known.Func, args []interp.Value) []interp.Value {
	receiver, rest := interp.Nth(args, 0), args[min(f.Arg, len(args)):]
	if f.Type == known.DefaultMux {
		receiver = h.Standard(known.DefaultMuxVariable)
	}
	if f.Model == known.Next {
		if c := h.chain; c != nil && !c.ran {
			c.ran = true
			c.next()
		}
		return nil
	}
	at := site.Inner()
	matched := everything
	if f.Model != known.Routing && f.Model != known.Use {
		matched = parsePattern(ref, f, args)
	}
	return h.Branch(receiver, func(a *interp.Atom) []interp.Value {
		rt := h.routerAt(a, ref.Pkg)
		if rt == nil {
			return nil
		}
		switch f.Model {
		case known.Routing:
			h.route(rt, interp.Nth(args, 1), interp.Nth(args, 2))
		case known.Use:
			h.use(rt, at, f, h.register(at, rest))
		case known.Route:
			handlers := h.register(at, rest)
			if len(handlers) == 0 {
				break
			}
			handler, middleware := handlers[0], handlers[1:]
			if last := len(handlers) - 1; rt.chained() {
				handler, middleware = handlers[last], handlers[:last]
			}
			if len(middleware) > 0 {
				rt = h.group(rt, at, everything, middleware)
			}
			h.addRoute(rt, route{registered: handler, pattern: matched, fallback: f.Type == known.Fallback})
		case known.Group:
			return []interp.Value{h.subrouter(h.group(rt, at, matched, h.register(at, rest)), ref, site.Origin)}
		case known.Nest:
			group := h.group(rt, at, matched, nil)
			group.nested = matched.path != ""
			sub := h.subrouter(group, ref, site.Origin)
			h.Machine.Call(at, interp.Nth(rest, 0), []interp.Value{sub})
			return []interp.Value{sub}
		}
		return []interp.Value{h.routerValue(a, ref, site.Origin)}
	})
}

// use adds middleware to rt.
func (h *Model) use(rt *router, site *interp.Site, f known.Func, added []registered) {
	switch {
	case rt.chained() || f.Type == known.LaterRoutes:
		rt.latest = h.group(rt, site, everything, added)
	case f.Type == known.Early:
		rt.middleware = slices.Insert(rt.middleware, rt.early, added...)
		rt.early += len(added)
	default:
		rt.middleware = append(rt.middleware, added...)
	}
}

// subrouter returns a value that stands for a group.
func (h *Model) subrouter(rt *router, method ir.Ref, at interp.Origin) interp.Value {
	a := interp.NewUnknown("")
	h.Target(a).State = rt
	return h.routerValue(a, method, at)
}

// routerValue boxes a as the receiver type of a router's method, which may return it as an interface.
func (h *Model) routerValue(a *interp.Atom, method ir.Ref, at interp.Origin) interp.Value {
	if u := h.Program.Unit(method.Pkg); u != nil && a.Kind != interp.Box {
		for _, b := range u.Boxings {
			t := u.Types[b.Type]
			if name := t.Decl.Name + "."; len(method.Name) > len(name) && method.Name[:len(name)] == name {
				h.MarkCalled(a)
				return h.BoxAtom(a, t, at).Value()
			}
		}
	}
	return a.Value()
}

// route serves one request, which may take any route of rt.
func (h *Model) route(rt *router, w, req interp.Value) {
	rt.unserved, h.Guessed = false, h.Guessed || rt.partial && rt.known != nil
	args := []interp.Value{w, req}
	if rt.known != nil && rt.known.Context != "" {
		args = []interp.Value{h.newContext(rt.pkg, w, req)}
	}
	h.serveRouter(rt, args)
	if rt.known != nil && rt.known.FallbackField != "" && rt.self != nil && !rt.partial {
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
	if h.routers = h.routers[1:]; rt.unserved && !rt.mounted {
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
			nodes = append(nodes, h.Graph.Reg(entry, 2))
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
		if h.Path = h.Conds.And(path, m.when); h.Path != cond.Never {
			next := handler
			handler = h.Choose(m.when, h.Map(interp.Nth(h.Machine.Call(m.site, m.value, []interp.Value{next}), 0), func(a *interp.Atom) interp.Value {
				if a.IsUnknown() { // out of sight: it may set headers, but is not taken to wrap
					h.Opaque(m.site, []interp.Value{next})
					h.Guessed = h.Guessed || a.Kind == interp.Lazy
					return next
				}
				return a.Value()
			}), next)
		}
	}
	h.Path = path
	h.ServeHTTP(new(interp.Site), handler, args...)
}

func (h *Model) runChain(rt *router, middleware []registered, args []interp.Value) {
	if len(middleware) == 0 {
		h.serveRoutes(rt, args)
		return
	}
	outer, path, m := h.chain, h.Path, middleware[0]
	c := &chain{next: func() { h.runChain(rt, middleware[1:], args) }}
	if h.chain, h.Path = c, h.Conds.And(path, m.when); h.Path != cond.Never {
		h.Machine.Call(m.site, m.value, args)
	}
	if h.chain, h.Path = outer, path; !c.ran {
		c.next()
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
		if h.take(route.pattern, rt); h.Path != cond.Never {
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
	h.doubtLength(path)
}

// mayLead reports whether serving a handler may lead to one of the run's copies.
func (h *Model) mayLead(handler *interp.Atom) bool {
	fn, _ := h.Body(handler)
	isOutOfSight := fn == nil && handler.Kind != interp.Zero
	return isOutOfSight || fn != nil && h.Host.Leads(fn) || h.IsRouter(handler)
}
