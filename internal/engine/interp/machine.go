// Package interp runs summaries, to find out which values really meet.
//
// All paths of a call run together. A value is a choice of atoms, each under the
// condition on which it is that atom, so in
//
//	var r io.Reader = f
//	if count { r = &counter{r} }
//	if !count { io.Copy(conn, r) }
//
// r is {count: *counter, ¬count: f}, and the copy, which runs under ¬count, sees
// only f. The same conditions keep a source and a destination paired through
// fields and calls, and let a type assertion decide a branch.
//
// A run covers a part of the program. Whatever comes from outside that part, or
// grows too large to keep, is widened to a lazy atom: the value graph's answer for
// that register. So a bound costs precision, and never loses a value.
//
// The [Host] chooses which calls to follow, and has the models of copies and of
// HTTP. A [Watcher] sees what one method of a wrapper does.
package interp

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// The bounds. They are counts, so that results never depend on the machine.
const (
	MaxOptions   = 32 // what one value can be
	maxPointers  = 4  // of those, the addresses, since each load through them multiplies
	maxElements  = 64 // of one container
	maxRounds    = 24 // of one loop or callback
	maxDepth     = 64 // of calls
	maxRecursion = 3  // of one function
	maxTargets   = 8  // of a call whose callee the graph supplies
	maxSuppliers = 4  // of such a call, if it is run only for its result
	maxPathDepth = 12 // of the branches on a path, after which early returns are passed over
	maxTestDepth = 10 // of the branches that one test is tied to, after which it is tied to none
	maxTypeTests = 16 // of the latest type assertions, to which it stays tied even so

	// A step is an instruction, or about as much other work.
	frameSteps      = 2_000  // for one call without its callees,
	stepsPerInstr   = 60     // and this many more for each of its instructions
	allHelpersSteps = 25_000 // for all calls outside the host's slice
	helperSteps     = 400    // for one of them, with its callees
	strictFactor    = 8      // times as many for both in a strict run, where a call that is not run may cost the verdict
	asideDiscount   = 4      // work beside a run has its own bound, and takes only this part of its steps from the run
	WatchedSteps    = 3_000  // for a method under a Watcher, with its callees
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
		if w.limited = false; !finished && w.left < 0 {
			if v := recover(); v != (exhausted{}) {
				panic(v)
			}
		}
	}()
	work()
	return true
}

// A Machine is one run.
type Machine struct {
	*World
	Host    Host
	Watcher Watcher
	Conds   *cond.Table
	Path    cond.Cond // on which the present instruction runs
	Steps   int       // taken in the functions that the host follows

	// Helpers may be shared by the runs of one slice.
	Helpers *Helpers
	// OnBox, if set, sees each value that is put in an interface.
	OnBox func(fn *ir.Func, in *ir.Instr, v Value)
	// OnStore, if set, sees each value that is put in memory.
	OnStore func(Value)
	// OnEscape sees each Token that escapes in a strict run.
	OnEscape func(*Atom)
	// SmallFile holds where the program has found a file to be small.
	SmallFile cond.Cond
	// OnWeaken, if set, is told when Path is replaced by a plainer condition.
	OnWeaken func(was, now cond.Cond)
	// WeakClears lets a store of nil over a reference happen or not. It is for a heap that is looked at
	// after the run, but stands for some time during it.
	WeakClears bool
	// Hopeful takes errors not to happen even in the methods of wrappers.
	Hopeful bool

	atRoot  cond.Cond // holds where the program has found a path to be "/"
	unusual cond.Cond // see [Machine.IsUnusual]

	weakenings int // how often Path has been replaced by a plainer condition

	initializing bool // an initializer is being run for one of its variables
	testsTypes   bool // typeTests may find some

	top        *frame
	aside      *frame // the innermost that Aside has made
	promotions int    // how many promoted methods are being looked up
	promoted   map[promotion]bool
	helping    *int // the steps that are left for the present helper
	answers    map[asked]cond.Cond
	supposed   []func() // each takes back an answer that was made up under a Watcher
	constants
	heap
	journal
	later
}

// New returns a machine with an empty heap. Its Host must be set before it runs.
func New(w *World) *Machine {
	m := &Machine{World: w, Path: cond.Always, Helpers: new(Helpers), answers: map[asked]cond.Cond{}, promoted: map[promotion]bool{}}
	m.Conds = cond.NewTable(m.Spend)
	m.initConstants()
	m.OnEscape, m.blindStores = func(*Atom) {}, map[string]bool{}
	m.entered, m.globals, m.clock = map[*ir.Func]bool{}, map[ir.Ref]*Cell{}, 1
	return m
}

// Helpers is the account of the calls outside a slice.
type Helpers struct {
	steps int
	heavy map[*ir.Func]bool // it has used all its steps
}

// overrun is the panic that ends a frame which has used its steps.
type overrun struct{}

// Spend counts one step.
func (m *Machine) Spend() {
	if m.left--; m.limited && m.left < 0 {
		panic(exhausted{})
	}
	if m.helping != nil {
		*m.helping--
	} else {
		m.Steps++
	}
	m.top.spend()
	if m.aside != m.top {
		m.aside.spend()
	}
}

// SpendMany counts n steps.
func (m *Machine) SpendMany(n int) {
	for range n {
		m.Spend()
	}
}

func (f *frame) spend() {
	if f != nil {
		if f.steps--; f.steps < 0 {
			panic(overrun{})
		}
	}
}

// Aside runs work, which may fail for want of steps, outside the present call. The calls that it makes count too.
// What its Watchers suppose of unknown values holds only until it ends, so that the same work shows the same again.
func (m *Machine) Aside(steps int, work func()) (finished bool) {
	f := &frame{steps: steps, caller: m.top, fn: new(ir.Func)}
	helping, path, outer := m.helping, m.Path, m.aside
	m.helping, m.aside = new(WatchedSteps), f
	supposed := len(m.supposed)
	finished = m.guarded(f, work)
	for _, takeBack := range slices.Backward(m.supposed[supposed:]) {
		takeBack()
	}
	if m.supposed = m.supposed[:supposed]; m.Watcher == nil {
		m.Steps += (steps - f.steps) / asideDiscount
	}
	m.top, m.helping, m.Path, m.aside = f.caller, helping, path, outer
	return finished
}

// GiveUp ends the work of the innermost Aside, as if it had used all its steps.
func (m *Machine) GiveUp() {
	m.aside.steps = 0
	m.aside.spend()
}

// Within runs work, which no function is doing, in a frame of its own, so that it too is bounded.
func (m *Machine) Within(steps int, work func()) (finished bool) {
	top, path := m.top, m.Path
	if finished = m.guarded(&frame{steps: steps, caller: top, fn: new(ir.Func)}, work); !finished {
		m.Path = path
	}
	m.top = top
	return finished
}

// Watch runs body under w, and then undoes what it stored. It must be called from within Aside.
func (m *Machine) Watch(w Watcher, body func()) {
	outer, helping := m.Watcher, m.helping
	m.Watcher, m.helping = w, new(WatchedSteps)
	m.Isolated(body)
	m.Watcher, m.helping = outer, helping
}

// Watched returns the steps that the present Watch has taken.
func (m *Machine) Watched() int { return WatchedSteps - *m.helping }

// Guard returns the setting that must not be zero for the present instruction to run, or "".
func (m *Machine) Guard() string {
	for f := m.top; f != nil && f.fn.Unit() != nil; f = f.caller {
		if f.guard != "" {
			return f.guard
		}
	}
	return ""
}

// guarded runs work in the frame f, and reports whether it got to the end within the frame's steps.
func (m *Machine) guarded(f *frame, work func()) (finished bool) {
	watcher, floor, undo, helping, hopeful := m.Watcher, m.floor, len(m.undo), m.helping, m.Hopeful
	defer func() {
		if !finished && f.steps < 0 {
			if v := recover(); v != (overrun{}) {
				panic(v)
			}
			m.rollBack(undo)
			m.Watcher, m.floor, m.helping, m.Hopeful = watcher, floor, helping, hopeful
		}
	}()
	m.top = f
	work()
	return true
}

// Current returns the function that is running, or nil.
func (m *Machine) Current() *ir.Func {
	for f := m.top; f != nil; f = f.caller {
		if f.fn.Unit() != nil {
			return f.fn
		}
	}
	return nil
}

// InTransfer reports whether a WriteTo or ReadFrom method is running.
func (m *Machine) InTransfer() bool {
	for f := m.top; f != nil; f = f.caller {
		if f.fn.Transfer {
			return true
		}
	}
	return false
}

// PastBound words the reason for a value that is unknown because of a bound.
func PastBound(format string, bounds ...any) string {
	return fmt.Sprintf(format, bounds...) + ", which is zcvet's bound"
}
