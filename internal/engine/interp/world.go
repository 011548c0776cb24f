package interp

import (
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A World is what all runs for one package share.
type World struct {
	Program ir.Program
	Own     *ir.Unit
	Graph   *graph.Graph

	// Strict runs leave out no path, and take nothing for known that they have not computed exactly.
	// So they may see what cannot happen. See escape.go, fixpoint.go and failure.go.
	Strict bool

	limited bool
	left    int // while limited: the steps that all machines together may still take
}

// exhausted is the panic that ends all the work of [World.Limit].
type exhausted struct{}

// Limit does work, and reports whether all its machines together took no more than some steps.
// If they did take more, they and all that they have worked out must be dropped.
func (w *World) Limit(steps int, work func()) (finished bool) {
	w.limited, w.left = true, steps
	defer func() {
		w.limited = false
		if !finished && w.left < 0 {
			if v := recover(); v != (exhausted{}) {
				panic(v)
			}
		}
	}()
	work()
	return true
}

// Local returns the place in the analysed package that answers for o.
func (w *World) Local(o Origin) ir.Place {
	switch {
	case o.Shown.IsValid():
		return o.Shown
	case o.Made.IsValid() && o.Made.Unit() == w.Own:
		return o.Made
	case o.Via.In(w.Own) != nil:
		return o.Via.In(w.Own).At
	}
	return ir.Place{}
}

// Home returns the place in the analysed module that makes a value, or calls the dependency that does.
func (w *World) Home(o Origin) ir.Place {
	switch {
	case o.Made.IsValid() && w.IsNear(o.Made.Unit()):
		return o.Made
	case o.Via != nil:
		return o.Via.At
	case o.Made.IsValid():
		return w.Graph.Nearest(o.Made.Func, w.IsNear)
	}
	return ir.Place{}
}

// Entrance returns the call by which the analysed module comes to home, if that lies in
// another of the user's modules. The trail is that of whatever happens at home.
func (w *World) Entrance(home ir.Place, via *Trail) ir.Place {
	inModule := func(u *ir.Unit) bool { return u != nil && u.Module == w.Own.Module }
	if !home.IsValid() || inModule(home.Unit()) {
		return ir.Place{}
	}
	for ; via != nil; via = via.Up {
		if inModule(via.At.Unit()) {
			return via.At
		}
	}
	return w.Graph.Nearest(home.Func, inModule)
}

// IsNear reports whether a unit is the user's own code.
func (w *World) IsNear(u *ir.Unit) bool {
	return u == w.Own || u != nil && w.isOwnCode(u.Path)
}

func (w *World) isOwnCode(pkg string) bool {
	return pkg == w.Own.Path || w.Program.Header(pkg).IsNear(w.Program.Header(w.Own.Path))
}

// ForeignModule returns the module of a package, unless that is the user's own.
func (w *World) ForeignModule(pkg string) string {
	if header := w.Program.Header(pkg); header != nil && !w.isOwnCode(pkg) {
		return header.Module
	}
	return ""
}

// Body returns the function that runs when a closure is called or a handler is served, and
// how many of its parameters the value supplies. The function is nil if there is no summary.
func (w *World) Body(a *Atom) (fn *ir.Func, supplied int) {
	switch payload := a.Payload(); {
	case payload.Kind == Function && payload.Closure.bound:
		return ir.Lookup(w.Program, payload.Closure.Ref), 1
	case payload.Kind == Function:
		return ir.Lookup(w.Program, payload.Closure.Ref), 0
	case a.Has(known.ServeHTTP):
		return ir.Lookup(w.Program, a.Type.Method(known.ServeHTTP).Ref()), 1
	}
	return nil, 0
}
