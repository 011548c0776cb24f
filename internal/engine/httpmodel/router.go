package httpmodel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A router's own code is not run. Its calls build a tree of groups, each with its middleware:
//
//	r.Use(logged)
//	r.Route("/api", func(api chi.Router) { api.Use(recorded); api.Get("/status", status) })
//	r.Get("/files/*", download)
//
// So download is served behind logged alone. routing.go takes a request through the tree.

// A router is the handlers registered on one value, and the middleware around them.
type router struct {
	pkg        string
	known      *known.Router // nil for an http.ServeMux
	middleware []registered
	early      int // how many of those run first, whenever the others were added
	routes     []route
	parent     *router
	latest     *router // for chained middleware, which covers only the routes added after it

	unserved bool         // it has a route that no request has been through
	mounted  bool         // another router serves it
	nested   bool         // it is a group with a routing tree of its own
	busy     bool         // a request is in it, so a router that mounts itself ends
	partial  bool         // it is made outside the run, so it may have more routes and middleware
	self     *interp.Atom // the value that it is, or nil for a group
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

// routerAt returns the router that a points to, or into.
func (h *Model) routerAt(a *interp.Atom, pkg string) *router {
	c := h.Target(a)
	if c == nil {
		return nil
	}
	for c.Parent != nil && c.Field != nil && c.Field.Owner.Pkg == pkg { // an engine embeds its root group
		c = c.Parent
	}
	if c.State == nil {
		isMadeElsewhere := a.Payload().IsUnknown() || a == h.Standard(known.DefaultMuxVariable).Only()
		c.State = &router{pkg: pkg, known: known.RouterOf(pkg), self: a, partial: isMadeElsewhere}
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

// addRoute adds to rt, and has the router at its root served by the end of the run.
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
	rt.unserved = true
	if !slices.Contains(h.routers, rt) {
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

// routerCall does what a function of a router does.
func (h *Model) routerCall(site *interp.Site, ref ir.Ref, f known.Func, args []interp.Value) []interp.Value {
	receiver, rest := interp.Nth(args, 0), args[min(f.Arg, len(args)):]
	if f.Type == known.DefaultMux {
		receiver = h.Standard(known.DefaultMuxVariable)
	}
	switch f.Model {
	case known.Next:
		h.next()
		return nil
	case known.Abort:
		h.abort()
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
			h.use(rt, at, known.PlacementOf(ref), h.register(at, rest))
		case known.Route:
			h.handle(rt, at, route{pattern: matched, fallback: known.PlacementOf(ref) == known.Fallback}, h.register(at, rest))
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

// handle adds a route to rt. All but one of its handlers are middleware for it alone. They
// come before that one in a chain, as in gin's GET(path, auth, h), and otherwise after it.
func (h *Model) handle(rt *router, site *interp.Site, added route, handlers []registered) {
	if len(handlers) == 0 {
		return
	}
	handler, middleware := handlers[0], handlers[1:]
	if last := len(handlers) - 1; rt.chained() {
		handler, middleware = handlers[last], handlers[:last]
	}
	if len(middleware) > 0 {
		rt = h.group(rt, site, everything, middleware)
	}
	added.registered = handler
	h.addRoute(rt, added)
}

// use adds middleware to rt.
func (h *Model) use(rt *router, site *interp.Site, placement known.Placement, added []registered) {
	switch placement {
	case known.LaterRoutes:
		// The later routes go in a group. They are served even on the paths that skip this call, though without its middleware.
		group := &router{pkg: rt.pkg, known: rt.known, middleware: added}
		// gin's NoRoute is behind all of the engine's middleware, whenever that was added.
		holder := cmp.Or(rt.latest, rt)
		group.routes = slices.DeleteFunc(slices.Clone(holder.routes), func(r route) bool { return !r.fallback })
		holder.routes = slices.DeleteFunc(holder.routes, func(r route) bool { return r.fallback })
		h.addRoute(rt, route{registered: registered{when: cond.Always, site: site}, pattern: everything, group: group})
		rt.latest = group
	case known.Early:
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
			if strings.HasPrefix(method.Name, t.Decl.Name+".") {
				h.MarkCalled(a)
				return h.BoxAtom(a, t, at).Value()
			}
		}
	}
	return a.Value()
}
