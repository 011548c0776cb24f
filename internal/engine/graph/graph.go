// Package graph finds out which values may reach each variable of a program.
//
// A node is a register or a variable. A label is a place where a value is made:
// a file is opened, a wrapper is put in an interface, a closure is built. Each
// assignment is an edge, and labels flow along the edges until nothing changes.
// The order of statements plays no part, and a field of one of the program's
// structs is one node, whichever struct it belongs to. In
//
//	var handlers = map[string]func(net.Conn){"echo": echo} // label 1: echo
//	c, _ := l.Accept()                                     // label 2: a socket
//	handlers[name](&counted{c})                            // label 3: *counted
//
// label 1 flows through the map's elements to the call. That reaches echo, whose
// instructions are added only now, and makes an edge that takes label 3 to its
// parameter. Label 2 flows to the field of counted. Registries, interfaces and
// fields of type any all resolve in this way, and there is no budget.
//
// The graph proposes more than can happen. A [Slice] is the part of it that one
// copy depends on, which package confirm runs to tell the two apart.
//
// This is a points-to analysis in the style of Andersen, which builds its call graph on
// the way. build.go turns instructions into edges and rules, call.go does calls and
// model.go the standard library. solver.go propagates the labels. When nothing changes
// any more, assume.go adds what code out of sight most likely supplies, and it goes on.
package graph

import (
	"golang.org/x/tools/container/intsets"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A Graph is the solved value flow of one package, and of all that its code reaches.
type Graph struct {
	Copies  []*Copy
	Escapes []Escape

	// Some package in sight may give an HTTP client, or the default one, a transport of its own.
	CustomTransport, CustomDefault bool
	// Some package in sight sets the protocols of a client or a server.
	SetsProtocols bool

	program ir.Program
	own     *ir.Unit
	header  *ir.Header // of own
	pinned  bool       // own is a library with a //zcvet:require
	solver

	procs     map[*ir.Func]*Proc
	order     []*Proc           // as they were reached
	built     int               // how many of them have their edges
	units     map[*ir.Unit]bool // those whose initializer has been reached
	calls     map[*ir.Instr]*Call
	funcs     map[ir.Ref]*Label     // of the declared functions that are used as values
	fields    map[fieldKey]*Label   // the cells of fields and package variables
	owners    map[ir.Ref][]*Label   // the fields of each struct
	allocs    map[ir.Ref][]ir.Place // where each struct is made
	opens     map[ir.Place]*Node    // see [Graph.Opened]
	muxes     []*Label              // those that are served
	writers   intsets.Sparse        // the labels of ResponseWriters
	held      *intsets.Sparse       // the labels that the module's own functions hold, once asked for
	heldTypes map[string]bool       // the IDs of their types, likewise
	fans      map[fanKey]*Proc
	methods   map[methodKey]*Proc // those that have been given their receiver
	top       *Node               // holds Top
	context   *Node               // what any context holds
	assumptions
	losses
}

// A Copy is a call or a loop that moves the bytes of a stream.
type Copy struct {
	At       ir.Place
	Instr    *ir.Instr
	Dst, Src *Node // Dst is nil if the standard library supplies it

	callers []*Call // for a file server: those that serve it
}

// An Escape is a value that leaves for code out of sight.
type Escape struct {
	Node *Node
	At   ir.Place // the call; nowhere for a result
}

// Solve returns the graph that has every function of unit as a root.
func Solve(program ir.Program, unit *ir.Unit) *Graph {
	g := &Graph{
		program: program, own: unit, header: program.Header(unit.Path),
		procs: map[*ir.Func]*Proc{}, units: map[*ir.Unit]bool{}, calls: map[*ir.Instr]*Call{},
		funcs: map[ir.Ref]*Label{}, fields: map[fieldKey]*Label{}, owners: map[ir.Ref][]*Label{},
		allocs: map[ir.Ref][]ir.Place{}, fans: map[fanKey]*Proc{}, opens: map[ir.Place]*Node{},
		methods: map[methodKey]*Proc{}, context: new(Node),
	}
	g.overwritten = map[string]bool{}
	g.pinned = !g.isCommand() && unit.HasPin()
	g.top = g.holding(g.newLabel(Label{Kind: Top}))
	for _, fn := range unit.Funcs {
		g.reach(fn)
	}
	g.initialize(unit.Path, map[string]bool{})
	g.solve()
	for g.assume() {
		g.solve()
	}
	g.markKept()
	g.settleLosses()
	for _, l := range g.labels {
		if l.Type != nil && l.Type.Method("WriteHeader") != nil {
			g.writers.Insert(l.id)
		}
	}
	return g
}

// solve adds the functions that have been reached, and propagates labels, until neither brings anything new.
func (g *Graph) solve() {
	for more := true; more; {
		for ; g.built < len(g.order); g.built++ {
			g.build(g.order[g.built])
		}
		more = g.wave() || g.built < len(g.order)
	}
}

// reach returns the Proc of a function, whose instructions are added before the next wave.
func (g *Graph) reach(fn *ir.Func) *Proc {
	p := g.procs[fn]
	if p == nil {
		p = &Proc{Func: fn, regs: make([]*Node, max(int(fn.Regs), 1+len(fn.Params)+int(fn.Free)))}
		g.procs[fn], g.order = p, append(g.order, p)
		g.reachInit(fn.Unit())
	}
	return p
}

func (g *Graph) reachInit(unit *ir.Unit) {
	if unit == nil || g.units[unit] {
		return
	}
	g.units[unit] = true
	if init := unit.Func("init"); init != nil {
		g.reach(init)
	}
}

// initialize reaches the initializers of the module's packages and of their
// imports, since a package may be imported only to register itself.
func (g *Graph) initialize(path string, seen map[string]bool) {
	header := g.program.Header(path)
	if header == nil || seen[path] {
		return
	}
	seen[path] = true
	if !header.IsVast() {
		index := g.program.Index(path)
		if index.Registers {
			g.reachInit(g.program.Unit(path))
		}
		g.CustomTransport = g.CustomTransport || index.Transports.Custom
		g.SetsProtocols = g.SetsProtocols || index.Transports.Protocols
		g.CustomDefault = g.CustomDefault || index.Transports.Custom && index.Transports.NamesDefault
	}
	if header.IsNear(g.header) {
		for _, imported := range header.Imports.List() {
			g.initialize(imported, seen)
		}
	}
}

// Reg returns the node of a register, or nil if the graph does not follow it.
func (g *Graph) Reg(fn *ir.Func, r ir.Reg) *Node {
	if p := g.procs[fn]; p != nil && r > 0 {
		return p.reg(r)
	}
	return nil
}

// HoldsWriter reports whether n may be a ResponseWriter.
func (g *Graph) HoldsWriter(n *Node) bool { return n != nil && n.labels.Intersects(&g.writers) }

// IsHeld reports whether a function of the analysed module may hold a value of l.
func (g *Graph) IsHeld(l *Label) bool { return g.heldLabels().Has(l.id) }

// IsTypeHeld reports whether a function of the analysed module may hold any value of t in an interface.
func (g *Graph) IsTypeHeld(t *ir.Type) bool {
	if g.heldTypes == nil {
		g.heldTypes = map[string]bool{}
		for _, l := range g.list(g.heldLabels()) {
			if l.Type != nil {
				g.heldTypes[l.Type.ID] = true
			}
		}
	}
	return g.heldTypes[t.ID]
}

func (g *Graph) heldLabels() *intsets.Sparse {
	if g.held == nil {
		g.held = new(intsets.Sparse)
		for _, p := range g.order {
			if g.isUsers(p.Func) {
				p.addLabels(g.held)
			}
		}
	}
	return g.held
}

// isUsers reports whether fn is the user's own code.
func (g *Graph) isUsers(fn *ir.Func) bool {
	return fn.Unit() == g.own || g.program.Header(fn.Unit().Path).IsNear(g.header)
}

// isCommand reports whether the analysed package is one that nothing imports.
func (g *Graph) isCommand() bool { return g.own.Name == "main" }

// IsOpen reports whether code out of sight may call fn.
func (g *Graph) IsOpen(fn *ir.Func) bool { return g.procs[fn] != nil && g.procs[fn].Open }

// HasCaller reports whether a call in sight may call fn.
func (g *Graph) HasCaller(fn *ir.Func) bool {
	return g.procs[fn] != nil && len(g.procs[fn].callers) > 0
}

// Allocs returns the places that make a value of a struct type.
func (g *Graph) Allocs(t *ir.Type) []ir.Place { return g.allocs[t.Decl] }
