package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A Stack is the calls that are running.
type Stack struct {
	top        *frame
	testsTypes bool // typeTests may find some

	spareRegs     freeList[Value]
	spareArrivals freeList[arrival]
}

// A freeList holds the slices of calls that have ended, for later calls to use.
type freeList[T any] [][]T

// take returns a slice of n zero elements.
func (l *freeList[T]) take(n int) []T {
	var spare []T
	if last := len(*l) - 1; last >= 0 {
		spare, *l = (*l)[last], (*l)[:last]
	}
	return append(spare[:0], make([]T, n)...)
}

// release takes back the slices of a call that has ended. The frame itself may live on, for a goroutine that it has started.
func (st *Stack) release(f *frame) {
	st.spareRegs, st.spareArrivals = append(st.spareRegs, f.regs), append(st.spareArrivals, f.arrivals)
	f.regs, f.results, f.arrivals = nil, nil, nil
}

// A frame is one call of a function. All of its paths are run together: each
// block is visited once, under the condition that it is reached.
type frame struct {
	fn           *ir.Func
	identity     *Atom // its closure or receiver, to tell recursion from a chain of like handlers
	caller       *frame
	depth        int
	born         int // on the clock
	trail        *Trail
	required     *Requirement
	guard        string   // of the block that is running
	unusual      bool     // likewise
	passedGuards []string // the guards that have held on every path, and so are no settings that may be off

	regs     []Value
	arrivals []arrival // by block
	defers   []deferred
	results  []Value   // sums: see [Values.Add]
	returns  cond.Cond // the paths that have got to a return
	failures
	mayFail bool // it has passed over a branch that returns an error

	progress int // counts the steps through a slice of known length
	skipped  int // counts the blocks that no path has reached
	steps    int // that are left for its own instructions
	loopState
}

// An arrival is what the edges taken so far bring to a block.
type arrival struct {
	path  cond.Cond
	moves []ir.Move
	phis  []Value
}

type deferred struct {
	path cond.Cond
	in   *ir.Instr
	args []Value
}

func (f *frame) typ(in *ir.Instr) *ir.Type { return f.fn.Unit().Types[in.Type] }

func (f *frame) origin(in *ir.Instr) Origin {
	return Origin{Made: ir.Place{Func: f.fn, Span: in.Span}, Via: f.trail}
}

// Guard returns the setting that must not be zero for the present instruction to run, or "".
func (st *Stack) Guard() string {
	for f := st.top; f != nil && f.fn.Unit() != nil; f = f.caller {
		if f.guard != "" {
			return f.guard
		}
	}
	return ""
}

// IsForUnusualReply reports whether the present instruction runs only under a block that is [ir.Block.Unusual].
func (st *Stack) IsForUnusualReply() bool {
	for f := st.top; f != nil && f.fn.Unit() != nil; f = f.caller {
		if f.unusual {
			return true
		}
	}
	return false
}

// Current returns the function that is running, or nil.
func (st *Stack) Current() *ir.Func {
	for f := st.top; f != nil; f = f.caller {
		if f.fn.Unit() != nil {
			return f.fn
		}
	}
	return nil
}

// InTransfer reports whether a WriteTo or ReadFrom method is running.
func (st *Stack) InTransfer() bool {
	for f := st.top; f != nil; f = f.caller {
		if f.fn.Transfer {
			return true
		}
	}
	return false
}

// typeTests returns the latest answers to the type assertions on the lazy values of the present call.
func (st *Stack) typeTests() (answers []cond.Cond) {
	if st.top == nil || !st.testsTypes {
		return nil
	}
	for _, v := range st.top.regs {
		for _, o := range v {
			for _, test := range o.assertions {
				if test.Holds != cond.Always {
					answers = append(answers, test.Holds)
				}
			}
		}
	}
	slices.Sort(answers)
	answers = slices.Compact(answers)
	return answers[max(0, len(answers)-bound.KeptTypeTests):]
}
