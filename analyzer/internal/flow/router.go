package flow

import (
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
)

// A router is the handlers registered on one value, and the middleware around them.
type router struct {
	pkg        string
	known      *known.Router // nil for an http.ServeMux
	middleware []registered
	routes     []route
	parent     *router
	latest     *router // for chained middleware, which covers only the routes added after it

	unserved bool // it has a route that no request has been through
	mounted  bool // another router serves it
	busy     bool
}

// A registered is a handler or middleware, with the call that added it.
type registered struct {
	value value
	when  cond.Cond
	site  *callSite
}

// A route is a handler or a group.
type route struct {
	registered
	pattern
	group *router
}

// A chain is the state of chained middleware.
type chain struct {
	next func()
	ran  bool
}

func (r *run) defaultMux() value {
	if r.mux == nil {
		r.mux = r.newStd("*net/http.ServeMux", origin{}, nil)
	}
	return r.mux
}

// routerAt returns the router that a points to, or into.
func (r *run) routerAt(a *atom, pkg string) *router {
	c := r.target(a)
	if c == nil {
		return nil
	}
	for c.parent != nil && c.field != nil && c.field.Owner.Pkg == pkg {
		c = c.parent
	}
	if c.router == nil {
		c.router = &router{pkg: pkg, known: known.RouterOf(pkg)}
	}
	return c.router
}

func (rt *router) chained() bool { return rt.known != nil && rt.known.Style == known.Chained }

// group adds a router under rt, with middleware of its own.
func (r *run) group(rt *router, site *callSite, prefix pattern, middleware []registered) *router {
	child := &router{pkg: rt.pkg, known: rt.known, middleware: middleware}
	r.addRoute(rt, route{registered{when: r.path, site: site}, prefix, child})
	return child
}

func (r *run) addRoute(rt *router, added route) {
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
	if rt.unserved = true; !slices.Contains(r.routers, rt) {
		r.routers = append(r.routers, rt)
	}
}

// register returns the handlers among args, with variadic ones spread out.
func (r *run) register(site *callSite, args []value) []registered {
	var all []registered
	add := func(v value) {
		all = append(all, registered{v, r.path, site})
		for _, o := range v {
			r.markCalled(o.atom)
			if c := o.payload().cell; c != nil && o.has("ServeHTTP") {
				r.routerAt(o.atom, o.typ.Decl.Pkg).mounted = true
			}
		}
	}
	for _, arg := range args {
		if !arg.any(func(a *atom) bool { return a.kind == pointer || a.kind == zero }) {
			add(arg)
			continue
		}
		r.each(arg, func(a *atom) {
			elements, _ := r.elements(a)
			for _, v := range elements {
				add(v)
			}
		})
	}
	return all
}

func (r *run) routerModel(site *callSite, ref ir.Ref, f known.Func, args []value) []value {
	receiver, rest := nth(args, 0), args[min(f.Arg, len(args)):]
	if f.Type == known.DefaultMux {
		receiver = r.defaultMux()
	}
	if f.Model == known.Next {
		if c := r.chain; c != nil && !c.ran {
			c.ran = true
			c.next()
		}
		return nil
	}
	at := *site
	at.flags &^= ir.ArgSpans
	matched := parsePattern(ref, f, args)
	return r.branch(receiver, func(a *atom) []value {
		rt := r.routerAt(a, ref.Pkg)
		if rt == nil {
			return nil
		}
		switch f.Model {
		case known.Routing:
			r.route(rt, nth(args, 1))
		case known.Use:
			if added := r.register(&at, rest); rt.chained() {
				rt.latest = r.group(rt, &at, pattern{}, added)
			} else {
				rt.middleware = append(rt.middleware, added...)
			}
		case known.Route:
			handlers := r.register(&at, rest)
			if len(handlers) == 0 {
				break
			}
			handler, middleware := handlers[0], handlers[1:]
			if last := len(handlers) - 1; rt.chained() {
				handler, middleware = handlers[last], handlers[:last]
			}
			if len(middleware) > 0 {
				rt = r.group(rt, &at, pattern{}, middleware)
			}
			r.addRoute(rt, route{registered: handler, pattern: matched})
		case known.Group:
			return []value{r.subrouter(r.group(rt, &at, matched, r.register(&at, rest)), ref, site.origin)}
		case known.Nest:
			sub := r.subrouter(r.group(rt, &at, matched, nil), ref, site.origin)
			r.callValue(&at, nth(rest, 0), []value{sub})
			return []value{sub}
		}
		return []value{r.routerValue(a, ref, site.origin)}
	})
}

// subrouter returns a value that stands for a group.
func (r *run) subrouter(rt *router, method ir.Ref, at origin) value {
	a := r.newUnknown("")
	r.target(a).router = rt
	return r.routerValue(a, method, at)
}

// routerValue boxes a as the receiver type of a router's method, which may return it as an interface.
func (r *run) routerValue(a *atom, method ir.Ref, at origin) value {
	if u := r.program.Unit(method.Pkg); u != nil && a.kind != box {
		for _, b := range u.Boxings {
			t := u.Types[b.Type]
			if name := t.Decl.Name + "."; len(method.Name) > len(name) && method.Name[:len(name)] == name {
				r.markCalled(a)
				return r.boxAtom(a, t, at).value()
			}
		}
	}
	return a.value()
}

// route serves one request, which may take any route of rt.
func (r *run) route(rt *router, w value) {
	if r.probe != nil {
		return
	}
	rt.unserved = false
	args := []value{w, nil}
	if rt.known != nil && rt.known.Context != "" {
		outer := r.serving
		defer func() { r.serving = outer }()
		r.serving, args = r.resolve(w), []value{r.newContext(rt)}
	}
	r.serveRouter(rt, args)
}

func (r *run) newContext(rt *router) value {
	if u := r.program.Unit(rt.pkg); u != nil {
		for _, t := range u.Types {
			if t.Decl == (ir.Ref{Pkg: rt.pkg, Name: rt.known.Context}) && t.Class == ir.Interface {
				return r.openValue(t, origin{})
			}
		}
	}
	return (&atom{open: true}).value()
}

func (r *run) serveRouter(rt *router, args []value) {
	if rt.busy {
		return
	}
	rt.busy = true
	path := r.path
	defer func() { rt.busy, r.path = false, path }()
	if rt.chained() {
		r.runChain(rt, rt.middleware, args)
		return
	}
	handler := r.newHandler(origin{}, func(r *run, _ *callSite, args []value) []value {
		r.serveRoutes(rt, args)
		return nil
	})
	r.markCalled(handler.only())
	for _, m := range slices.Backward(rt.middleware) {
		if r.path = r.conds.And(path, m.when); r.path != cond.Never {
			next := handler
			handler = r.choose(m.when, r.mapped(nth(r.callValue(m.site, m.value, []value{next}), 0), func(a *atom) value {
				if a.isUnknown() { // out of sight: it may set headers, but is not taken to wrap
					r.touchResponses([]value{next}, false)
					return next
				}
				return a.value()
			}), next)
		}
	}
	r.path = path
	r.serveHTTP(&callSite{}, handler, args...)
}

func (r *run) runChain(rt *router, middleware []registered, args []value) {
	if len(middleware) == 0 {
		r.serveRoutes(rt, args)
		return
	}
	outer, path, m := r.chain, r.path, middleware[0]
	c := &chain{next: func() { r.runChain(rt, middleware[1:], args) }}
	if r.chain, r.path = c, r.conds.And(path, m.when); r.path != cond.Never {
		r.callValue(m.site, m.value, args)
	}
	if r.chain, r.path = outer, path; !c.ran {
		c.next()
	}
}

func (r *run) serveRoutes(rt *router, args []value) {
	path, rest, routed := r.path, r.path, r.routed
	for _, route := range rt.routes {
		taken := r.conds.And(rest, r.conds.Fresh())
		rest = r.conds.AndNot(rest, taken)
		r.path, r.routed = r.conds.And(taken, route.when), routed
		if r.take(route.pattern, rt.routes); r.path == cond.Never {
			continue
		}
		if route.group != nil {
			r.serveRouter(route.group, args)
		} else {
			r.serveHTTP(route.site, route.value, args...)
		}
	}
	r.path, r.routed = path, routed
}
