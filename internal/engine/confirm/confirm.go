// Package confirm finds out which streams really meet at each copy.
//
// The value graph proposes the wrappers that may reach a copy, and gives its slice:
// the functions that lead there, or that a stream passes through on its way. Each
// slice is run by itself, from its roots, and no other code takes from its steps. In
//
//	mux.Handle("/api", logged(auth(api)))
//	mux.Handle("/dl", auth(download))
//
// the graph merges the two closures of auth, and proposes the recorder of logged for
// the copy in download. The run keeps them apart, and so refutes it.
//
// A call that is not followed, because its callee is one of many or the steps have
// run out, is not lost. Its callee becomes a root, and the graph answers for the
// arguments. So each function of a slice is run at least once, or shown to be dead.
//
// For the copies of one function, scope.go picks the slice, and roots.go where to start. Each
// root gets a run (run.go), which records the pairs of streams that it sees (sighting.go). doubt.go then
// adds what the runs may have missed, and prove.go runs the slice again where a copy seems to be the kernel's.
package confirm

import (
	"runtime/debug"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/wrapper"
)

// A Result is what is known of one package. It is plain data.
type Result struct {
	Sightings []*stream.Sighting
	Possible  []*stream.Sighting // all that the strict runs see; see prove.go
	Wrappers  []stream.Escape    // the package's types that have a WriteTo or ReadFrom, on their own
	Faults    []Fault
	// Through holds the other packages of the module that lead to the copies.
	Through map[string]bool
}

// A Fault is a panic in one part of the work.
type Fault struct {
	At    stream.Site
	Value any
	Stack []byte
}

// A confirmer works on one package.
type confirmer struct {
	*interp.World
	Result
	proofs    Proofs
	prover    *confirmer // for the strict runs; nil until there is one
	summaries *wrapper.Summaries
	framing   *graph.Framing
	seen      map[sightingKey]bool          // those that are in Sightings
	ways      map[*interp.Trail]*stream.Way // see [confirmer.way]
	requires  bool                          // the package has a //zcvet:require
	tangled   map[stream.Site]bool          // where the wrappers are made that tangled slices have shown
	copiers   []*ir.Func                    // the functions that copy
	imports   map[*ir.Unit]map[string]bool  // direct or not
}

// newConfirmer solves the graph of unit. That is nil after a fault.
func newConfirmer(program ir.Program, unit *ir.Unit) *confirmer {
	c := &confirmer{World: &interp.World{Program: program, Own: unit}, imports: map[*ir.Unit]map[string]bool{}}
	c.seen, c.ways = map[sightingKey]bool{}, map[*interp.Trail]*stream.Way{}
	c.Through, c.summaries = map[string]bool{}, wrapper.NewSummaries(c.World)
	c.guard(nil, func() { c.Graph = graph.Solve(program, unit) })
	c.framing = &graph.Framing{Graph: c.Graph}
	return c
}

// Package returns the copies that the code of unit makes or leads to.
func Package(program ir.Program, unit *ir.Unit, proofs Proofs) *Result {
	c := newConfirmer(program, unit)
	c.proofs = proofs
	if c.Graph == nil {
		return &c.Result
	}

	// The copies of one function have nearly the same slice.
	groups := map[*ir.Func][]*graph.Copy{}
	c.tangled = map[stream.Site]bool{}
	for _, found := range c.Graph.Copies {
		fn := found.At.Func
		if fn == nil {
			continue
		}
		if groups[fn] == nil {
			c.copiers = append(c.copiers, fn)
		}
		groups[fn] = append(groups[fn], found)
	}
	c.requires = unit.HasPin()
	for _, fn := range c.copiers {
		c.guard(fn, func() { c.confirm(fn, groups[fn]) })
	}
	c.dropRuledOut()
	if c.prover != nil {
		c.prover.dropRuledOut()
		c.Possible = c.prover.Sightings
	}
	for _, fn := range unit.Funcs {
		if fn.Transfer {
			c.guard(fn, func() { c.describeReceiver(fn) })
		}
	}
	result := c.Result // without the graph
	return &result
}

// guard contains a fault in the work on fn, which may be nil.
func (c *confirmer) guard(fn *ir.Func, work func()) {
	defer func() {
		if v := recover(); v != nil {
			fault := Fault{Value: v, Stack: debug.Stack()}
			if fn != nil {
				fault.At = ir.Place{Func: fn, Span: fn.Span}.Site()
			}
			c.Faults = append(c.Faults, fault)
		}
	}()
	work()
}
