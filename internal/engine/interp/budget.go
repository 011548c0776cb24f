package interp

import (
	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A Budget counts the steps of a run. Each frame has its own, and is abandoned when they are used up.
// The calls outside the host's slice, the helpers, also draw on an account that they share.
type Budget struct {
	*World
	Stack
	Steps   int      // taken in the functions that the host follows
	Helpers *Helpers // may be shared by the runs of one slice

	aside   *frame // the innermost that Aside has made
	helping *int   // the steps that are left for the present helper
}

// Helpers is the account of the calls outside a slice.
type Helpers struct {
	steps int
	heavy map[*ir.Func]bool // it has used all its steps
}

// charge takes the steps of one call of fn. A function that has used all it was allowed is not run again, unless it handles streams.
func (h *Helpers) charge(fn *ir.Func, steps, allowed int) {
	h.steps += steps
	if steps < allowed || fn.Streams {
		return
	}
	if h.heavy == nil {
		h.heavy = map[*ir.Func]bool{}
	}
	h.heavy[fn] = true
}

// overrun is the panic that ends a frame which has used its steps.
type overrun struct{}

// Spend counts one step.
func (b *Budget) Spend() {
	b.left--
	if b.limited && b.left < 0 {
		panic(exhausted{})
	}
	if b.helping != nil {
		*b.helping--
	} else {
		b.Steps++
	}
	b.top.spend()
	if b.aside != b.top {
		b.aside.spend()
	}
}

// SpendMany counts n steps.
func (b *Budget) SpendMany(n int) {
	for range n {
		b.Spend()
	}
}

func (f *frame) spend() {
	if f == nil {
		return
	}
	f.steps--
	if f.steps < 0 {
		panic(overrun{})
	}
}

// GiveUp ends the work of the innermost Aside, as if it had used all its steps.
func (b *Budget) GiveUp() {
	b.aside.steps = 0
	b.aside.spend()
}

// Watched returns the steps that the present Watch has taken.
func (b *Budget) Watched() int { return bound.ProbeSteps - *b.helping }

// forHelpers returns a bound on the steps of helpers, as it holds for this run.
func (b *Budget) forHelpers(steps int) int {
	if b.Strict {
		return bound.StrictFactor * steps
	}
	return steps
}
