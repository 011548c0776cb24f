package graph

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// What lies out of sight is assumed only once all that is in sight has arrived,
// so that a parameter which only ever gets a TLS connection is not taken for a socket.

// assumptions are the places that may still need one, in the order in which they get it.
type assumptions struct {
	unsetFields []*Label // that are used, and whose setters in other packages have not been looked for
	settled     []settledLoad
	strayed     int     // how many of those see the stray stores
	opened      int     // how many of Graph.order have been looked at for callers out of sight
	exposed     []*Proc // that have been given to code out of sight
	emptyFields []*Label
	unresolved  []unresolved
	defaults    []fallback
}

// An unresolved is a dynamic call, which may turn out to have no callee in sight.
type unresolved struct {
	invocation
	callee *Node
}

// A fallback is what [Graph.ifEmpty] is given.
type fallback struct {
	node *Node
	fill func()
}

// ifEmpty calls fill if n has no label once the graph is solved.
func (g *Graph) ifEmpty(n *Node, fill func()) {
	if n != nil {
		g.defaults = append(g.defaults, fallback{n, fill})
	}
}

// assume makes the first kind of assumption that is due, and reports whether there was one.
func (g *Graph) assume() bool {
	switch {
	case len(g.unsetFields) > 0:
		for _, cell := range take(&g.unsetFields) {
			g.reachSetters(cell.field)
			g.emptyFields = append(g.emptyFields, cell)
		}
	case g.strayed < len(g.settled):
		for ; g.strayed < len(g.settled); g.strayed++ {
			g.addStrays(g.settled[g.strayed])
		}
	case g.opened < len(g.order) || len(g.exposed) > 0:
		for _, p := range g.takeEntries() {
			g.open(p)
		}
	case len(g.emptyFields) > 0:
		for _, cell := range take(&g.emptyFields) {
			g.setOutOfSight(cell)
		}
	case len(g.unresolved) > 0:
		for _, c := range take(&g.unresolved) {
			g.callOutOfSight(c)
		}
	case len(g.defaults) > 0:
		for _, d := range take(&g.defaults) {
			if d.node.IsBlank() {
				d.fill()
			}
		}
	default:
		return false
	}
	return true
}

// takeEntries returns those of the newly reached or exposed functions that code out of sight is taken to call.
func (g *Graph) takeEntries() (entries []*Proc) {
	for ; g.opened < len(g.order); g.opened++ {
		p := g.order[g.opened]
		if isOwnAPI := p.Func.Exported && p.Func.Unit() == g.own; isOwnAPI || len(p.callers) == 0 {
			entries = append(entries, p)
		}
	}
	for _, p := range take(&g.exposed) {
		// Of Chain(mux, a, b), each handler seems to be called by the others. A pin behind them still needs a reply to start from.
		mayBeOutermost := p.Func.Handler && g.isUsers(p.Func) && g.pinned
		if len(p.callers) == 0 || p.Func.Unit() == g.own || mayBeOutermost {
			entries = append(entries, p)
		}
	}
	return entries
}

// take empties a list, and returns what it had.
func take[T any](list *[]T) []T {
	all := *list
	*list = nil
	return all
}

// reachSetters reaches the functions that store a stream in a field, if its struct may be made outside the graph:
// nothing in it does that, or an importer passes one. A main package has no other code to make it.
func (g *Graph) reachSetters(f *ir.Field) {
	isImportedField := f.Owner.Pkg != g.own.Path && f.Owner.Name != ""
	if !isImportedField || !f.TypeOf().Streams || g.isCommand() {
		return
	}
	isOwner := func(t int32) bool { return g.own.Types[t].Streams && g.own.Types[t].Struct == f.Owner }
	takesOwner := func(fn *ir.Func) bool { return fn.Exported && slices.ContainsFunc(fn.Params, isOwner) }
	if len(g.allocs[f.Owner]) > 0 && !slices.ContainsFunc(g.own.Funcs, takesOwner) {
		return
	}
	for _, fn := range g.setters(f) {
		g.reachWithCallers(fn)
	}
}

// setters returns the functions that store a stream in a field, of the package that declares it.
func (g *Graph) setters(f *ir.Field) (all []*ir.Func) {
	unit := g.program.Unit(f.Owner.Pkg)
	if unit == nil {
		return nil
	}
	for _, declared := range unit.Fields {
		if declared.Owner != f.Owner || declared.Name != f.Name {
			continue
		}
		for _, i := range declared.StoredBy {
			if int(i) < len(unit.Funcs) { // a fault may have left the last one out
				all = append(all, unit.Funcs[i])
			}
		}
	}
	return all
}

// reachWithCallers reaches fn, and the functions of the module's package that pass it a stream.
// Else those few that happen to be reached would stand for all.
func (g *Graph) reachWithCallers(fn *ir.Func) {
	p := g.reach(fn)
	if p.hasAllCallers || fn.Plain || !g.program.Header(fn.Unit().Path).IsNear(g.header) {
		return
	}
	p.hasAllCallers = true
	for _, caller := range fn.Users() {
		g.reachWithCallers(caller)
	}
}

// setOutOfSight adds what another package may store in an exported field.
func (g *Graph) setOutOfSight(cell *Label) {
	f := cell.field
	if !f.Exported || f.TypeOf().Class == ir.Struct {
		return
	}
	hasImporters := f.Owner.Pkg == g.own.Path && !g.isCommand()
	isLeftToImporters := hasImporters && cell.inside.IsBlank() // type Proxy struct{ Upstream net.Conn }
	switch {
	case isLeftToImporters && !f.IsVariable() && !mayBeBuffer(f.TypeOf()):
		g.supply(cell.inside, f.TypeOf(), ir.Place{})
	case hasImporters || cell.inside.IsBlank():
		g.flow(g.top, cell.inside)
	}
}

// mayBeBuffer reports whether t is an interface that a buffer in memory has too. A field of such a type
// is most often some content or some output, and the package that fills it in sees what it holds.
func mayBeBuffer(t *ir.Type) bool { return t.Decl == known.ReaderType || t.Decl == known.WriterType }

// open lets code out of sight call p.
func (g *Graph) open(p *Proc) {
	fn := p.Func
	if p.Open || fn.Transfer && !fn.Exported {
		return // only copies in sight call that
	}
	p.Open = true
	for i, index := range fn.Params {
		if t := fn.Unit().Types[index]; t.ID == known.Conn.ID && g.isReturned(p) {
			g.flow(g.top, p.param(i))
		} else {
			g.supply(p.param(i), t, ir.Place{Func: fn, Span: fn.Span})
		}
	}
	if fn.Unit() != g.own && !fn.Literal { // its own package has let its results escape
		return
	}
	for i := range int(fn.Results) {
		g.escape(p.result(i), ir.Place{}, true)
	}
}

// isReturned reports whether p is a closure that its package makes for importers. Such a handler is a part
// of some listener's set-up, and the importer that joins the two sees whether the connections are sockets.
func (g *Graph) isReturned(p *Proc) bool {
	if !p.Func.Literal || p.Func.Unit() != g.own {
		return false
	}
	isIt := func(l *Label) bool { return l.Kind == Func && l.Ref == ir.Ref{Pkg: g.own.Path, Name: p.Func.Name} }
	holdsIt := func(n *Node) bool { return slices.ContainsFunc(g.Labels(n), isIt) }
	returnsIt := func(fn *ir.Func) bool { return fn.Exported && slices.ContainsFunc(g.procs[fn].results, holdsIt) }
	return slices.ContainsFunc(g.own.Funcs, returnsIt)
}

// supply adds to n what code out of sight may pass as a t. A connection is taken for a socket only if none is in sight.
func (g *Graph) supply(n *Node, t *ir.Type, at ir.Place) {
	if n == nil {
		return
	}
	likeliest, kinds := known.Likeliest(t)
	isConn := len(kinds) > 0 && !slices.ContainsFunc(kinds, stream.Kind.IsFile)
	if likeliest != nil && (!isConn || n.IsBlank()) {
		g.add(n, g.assumed(t, at))
	} else if sole := g.SoleImplementation(t); sole != nil && n.IsBlank() {
		g.add(n, g.newBox(Label{Kind: Box, Type: sole}))
	} else {
		g.flow(g.top, n)
	}
}

// assumed returns a new label for the likeliest value of type t.
func (g *Graph) assumed(t *ir.Type, at ir.Place) *Label {
	likeliest, _ := known.Likeliest(t)
	return g.newLabel(Label{Kind: Assumed, Type: likeliest, Static: t, At: at})
}

// SoleImplementation returns the one type that a package stores in its own interface, or nil.
func (g *Graph) SoleImplementation(iface *ir.Type) (sole *ir.Type) {
	u := g.program.Unit(iface.Decl.Pkg)
	if u == nil || iface.Class != ir.Interface {
		return nil
	}
	for _, b := range u.Boxings {
		if b.Interface != iface.Decl.Name {
			continue
		}
		if sole != nil {
			return nil
		}
		sole = u.Types[b.Type]
	}
	return sole
}

// callOutOfSight completes a call that has no callee in sight.
func (g *Graph) callOutOfSight(c unresolved) {
	if !c.callee.IsBlank() {
		return
	}
	if c.instr.Flags&ir.Dials != 0 {
		g.add(c.result(0), g.assumed(known.Conn, c.at))
	}
	if c.callee.Len() == 0 {
		g.apply(c.invocation, g.labels[topID])
	}
}
