// Package flow finds out which streams reach each copy of a package.
//
// It runs the package's summaries from each entry point, stepping into callees
// in any package. A value is a choice of atoms, each under the condition on
// which it is that atom, so the two ends of a copy stay paired through
// branches, fields and calls. A wrapper is described by running its methods.
package flow

import (
	"runtime/debug"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// Options say what to explore.
type Options struct {
	Only    string // if set, the one function to start from
	Escapes bool   // also describe the wrappers that leave for code out of sight

	// Unpooled gives each entry point its full steps, whatever the others have used.
	Unpooled bool
}

// A Result is what exploring a package finds.
type Result struct {
	Sightings []*stream.Sighting
	Escapes   []stream.Escape
	Wrappers  []stream.Escape // the package's types that have a WriteTo or ReadFrom, on their own
	Faults    []Fault
}

// A Fault is a panic while one entry point was run.
type Fault struct {
	At    stream.Site
	Value any
	Stack []byte
}

// A machine explores one package.
type machine struct {
	Options
	Result
	program ir.Program
	own     *ir.Unit
	arena   *arena
	clock   int
	budget

	runs      map[entry]*run
	graphs    map[*ir.Unit]*graph
	reached   map[*ir.Func]bool
	hasCaller map[*ir.Func]bool // some run has stepped into it
	escapes   []escape
	cut       map[*ir.Func]string // why a function was not run to its end
	waits     map[*ir.Func]string
	heavy     map[*ir.Func]int // how often it ran out of steps
	seen      map[string]bool  // sightings and escapes
	mux       value            // http.DefaultServeMux

	zero, anything, tooMany, tooLong, small, anyNetwork *atom

	integers  map[int64]*atom
	texts     map[string]*atom
	functions map[ir.Ref]*atom
}

// Explore returns the copies that the code of unit makes or leads to.
func Explore(program ir.Program, unit *ir.Unit, opts Options) Result {
	m := &machine{
		Options: opts, program: program, own: unit, arena: arenas.Get().(*arena),
		budget: newBudget(unit, opts),
		runs:   map[entry]*run{}, graphs: map[*ir.Unit]*graph{},
		reached: map[*ir.Func]bool{}, hasCaller: map[*ir.Func]bool{},
		cut: map[*ir.Func]string{}, waits: map[*ir.Func]string{}, heavy: map[*ir.Func]int{}, seen: map[string]bool{},
		zero:       &atom{kind: zero},
		anything:   &atom{flag: true},
		tooMany:    &atom{flag: true, text: optionsWhy},
		tooLong:    &atom{flag: true, text: elementsWhy},
		small:      &atom{kind: integer, n: 1, flag: true},
		anyNetwork: &atom{flag: true},
		integers:   map[int64]*atom{}, texts: map[string]*atom{}, functions: map[ir.Ref]*atom{},
	}
	defer m.arena.release()
	if opts.Only != "" {
		if fn := unit.Func(opts.Only); fn != nil {
			m.runOf(fn, true, 0)
		}
		return m.Result
	}
	m.runEntries()
	m.dropServedByTLS()
	m.addUnreached()
	m.keepEscapes()
	return m.Result
}

func (m *machine) runEntries() {
	g := m.graphOf(m.own)
	funcs := slices.DeleteFunc(slices.Clone(m.own.Funcs), func(fn *ir.Func) bool { return len(fn.Blocks) == 0 })
	// Those nearest to a copy get the package's steps first.
	distance := g.distances(funcs)
	rank := func(fn *ir.Func) int {
		if d, ok := distance[fn]; ok {
			return d
		}
		return len(funcs) + int(certain(!fn.Leads))
	}
	slices.SortStableFunc(funcs, func(a, b *ir.Func) int { return rank(a) - rank(b) })
	// A handler or a method may have callers in sight that only running shows.
	waits := func(fn *ir.Func) bool { return fn.Handler || !fn.Exported && strings.Contains(fn.Name, ".") }
	for _, fn := range funcs {
		if g.isEntry(fn) && !waits(fn) {
			m.runOf(fn, true, 0)
		}
	}
	visited := map[*ir.Func]bool{}
	var visit func(*ir.Func)
	visit = func(fn *ir.Func) {
		if visited[fn] || m.reached[fn] || len(fn.Blocks) == 0 {
			return
		}
		visited[fn] = true
		for _, user := range g.users[fn] {
			visit(user)
		}
		if !m.reached[fn] {
			m.runOf(fn, g.isAddressed(fn), 0)
		}
	}
	// Those that take no stream go first: the others are likely their callees.
	for _, takesStream := range []bool{false, true} {
		for _, fn := range funcs {
			if params := fn.Params[min(1, len(fn.Params)):]; takesStream || !slices.ContainsFunc(params, func(t int32) bool { return t != 0 }) {
				visit(fn)
			}
		}
	}
	for _, fn := range funcs {
		if hasRequire(fn) && m.runs[entry{fn, true}] == nil {
			r := m.newRun(0)
			r.trial = true
			r.explore(fn, true)
		}
	}
}

// An entry is a function to start from, and whether its parameters are open or unknown.
type entry struct {
	fn   *ir.Func
	open bool
}

// A run is the exploration from one entry point.
type run struct {
	*machine
	conds     *cond.Table
	path      cond.Cond // the condition on which the present instruction runs
	top       *frame
	smallFile cond.Cond // the program has found a file to be small
	steps     int
	limit     int
	nesting   int  // how many lookups of fields wait for it
	quiet     bool // it is in another package, and runs only for its stores
	trial     bool
	done      bool

	start, floor int // on the clock: when it began, and when it or the present probe did
	undo         []change
	oldestStore  int
	setGlobals   map[string]bool // the packages whose variables it has stored to
	globals      map[fieldKey]*cell
	stores       map[fieldKey][]stored
	reached      map[*ir.Func]bool

	standIns map[standIn]*selector
	answers  map[asked]cond.Cond

	probe     *probe
	wrappers  []*atom // those being described
	receivers []*atom // of the methods that are running
	later
	httpState
}

func (m *machine) newRun(nesting int) *run {
	m.clock++
	r := &run{
		machine: m, path: cond.Always, nesting: nesting, start: m.clock, floor: m.clock,
		setGlobals: map[string]bool{}, globals: map[fieldKey]*cell{}, stores: map[fieldKey][]stored{}, reached: map[*ir.Func]bool{},
	}
	m.clock++
	return r
}

// runOf returns the run from an entry point, which may still be under way.
func (m *machine) runOf(fn *ir.Func, open bool, nesting int) *run {
	r := m.runs[entry{fn, open}]
	if r == nil {
		r = m.newRun(nesting)
		r.quiet = fn.Unit() != m.own
		m.runs[entry{fn, open}] = r
		r.explore(fn, open)
	}
	return r
}

func (r *run) explore(fn *ir.Func, open bool) {
	limit, account := r.allowance(fn, open)
	r.conds, r.limit = cond.NewTable(r.start, r.spend), limit
	r.standIns, r.answers = map[standIn]*selector{}, map[asked]cond.Cond{}
	defer func() {
		switch v := recover().(type) {
		case nil:
		case overrun:
			for f := r.top; f != nil; f = f.caller {
				r.cut[f.fn] = runWhy
			}
		default:
			at := place{fn.Unit(), fn.Span}
			if r.top != nil {
				at = place{r.top.fn.Unit(), r.top.fn.Span}
			}
			r.Faults = append(r.Faults, Fault{at.site(), v, debug.Stack()})
		}
		if r.probe != nil {
			r.rollBack(r.probe.outermost().undoMark)
		}
		r.keepStores()
		r.rollBack(0)
		r.conds.Release()
		// Only its stores and its objects are of any further use.
		*r = run{machine: r.machine, done: true, steps: r.steps, stores: r.stores, reached: r.reached}
		*account -= r.steps
	}()
	r.fresh = fn.Handler
	args := r.parameters(fn, open)
	if fn.Transfer && !r.quiet {
		r.describeReceiver(fn)
		if !fn.Exported { // only copies in sight call it, and each is judged by itself
			args[1] = r.newUnknown("it depends on the copy that calls this method, which is shown by itself").value()
		}
	}
	results := r.enter(&callSite{}, fn, nil, args)
	r.finish(fn, results)
}

// parameters returns the arguments that a caller out of sight passes to fn.
func (r *run) parameters(fn *ir.Func, open bool) []value {
	args := make([]value, len(fn.Params))
	for i, t := range fn.Params {
		if t != 0 && open {
			args[i] = r.openValue(fn.Unit().Types[t], origin{made: place{fn.Unit(), fn.Span}})
		}
	}
	return args
}
