package graph

import (
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// What is given to code out of sight may be called from there. So after
//
//	lib.OnConnect(func(c net.Conn) { io.Copy(c, f) })
//
// the literal is an entry point, though no call in the graph leads to it.

// expose gives the arguments of c to code that is not followed. That keeps them, unless it is the standard library, which only uses them.
func (g *Graph) expose(c invocation, keeps bool) {
	for _, arg := range c.args {
		if arg.Node != g.top {
			g.escape(arg.Node, c.at, keeps)
			if g.losesTrack(c.Call, keeps) {
				g.handedOut = append(g.handedOut, arg.Node)
			}
		}
	}
}

// escape lets code out of sight call the functions and handlers of n, and with streams set copy its streams.
func (g *Graph) escape(n *Node, at ir.Place, streams bool) {
	if n == nil {
		return
	}
	if streams && (at.Func == nil || at.Unit() == g.own) {
		g.Escapes = append(g.Escapes, Escape{n, at})
	}
	g.each(n, func(l *Label) {
		if l.exposed {
			return
		}
		l.exposed = true
		switch {
		case l.Kind == Func:
			if fn := ir.Lookup(g.program, l.Ref); fn != nil {
				g.exposed = append(g.exposed, g.reach(fn))
			}
		case l.Kind == Box && isPlainFunc(l.Type):
			g.escape(l.inside, at, false)
		case l.Kind == Box && !l.Type.Std:
			g.exposeMethods(l)
		}
	})
}

// exposeMethods lets code out of sight call those methods of a box that a server would, such as ServeHTTP.
func (g *Graph) exposeMethods(box *Label) {
	for _, name := range known.ServingMethods {
		m := box.Type.Method(name)
		if m == nil {
			continue
		}
		if p := g.madeAt(m.Ref(), box.At); p != nil {
			g.flow(box.inside, p.param(0))
			g.exposed = append(g.exposed, p)
		}
	}
}

// isPlainFunc reports whether t is a function type that has no method, or only the one that calls it.
func isPlainFunc(t *ir.Type) bool {
	return t.ID == known.HandlerFunc || t.Class == ir.Signature && t.ID == ""
}
