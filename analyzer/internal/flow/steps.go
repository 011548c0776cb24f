package flow

import (
	"math"

	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// The bounds on work. A step is an instruction, or about as much other work.
const (
	frameSteps   = 1_500   // for one call that leads to no copy, without its callees,
	stepsPerReg  = 6       // and this many more for each register and block
	entrySteps   = 50_000  // for an entry point that leads to a copy
	minorSteps   = 5_000   // for any other, and for one in another package
	packageSteps = 150_000 // for a package,
	stepsPerFunc = 20      // and this many more for each of its functions
	meagreSteps  = 1_000   // after that, for an entry point
	reserveSteps = 50_000  // for those of them that lead to no copy, together
	lastSteps    = 30      // after that, for each
	cycleSteps   = 300     // for the way from a function back to itself
	errandSteps  = 3_000   // for a call into another module
	callSteps    = 4       // what a call counts as
	probeSteps   = 30      // what running a wrapper's method counts as
)

// A budget is the steps that are left for a package. The reserve keeps a few
// costly entry points from starving the many cheap ones.
type budget struct{ pool, reserve int }

func newBudget(unit *ir.Unit, opts Options) budget {
	if opts.Unpooled {
		return budget{pool: math.MaxInt}
	}
	return budget{packageSteps + stepsPerFunc*len(unit.Funcs), reserveSteps}
}

// allowance returns how many steps a run from fn may take, and the account that pays for them.
func (r *run) allowance(fn *ir.Func, open bool) (steps int, account *int) {
	switch {
	case r.quiet:
		return max(meagreSteps, min(minorSteps, r.pool)), &r.pool
	case open && (fn.Leads || fn.Handler || r.own.Name == "main"):
		return max(meagreSteps, min(entrySteps, r.pool)), &r.pool
	case r.pool >= meagreSteps:
		return min(minorSteps, r.pool), &r.pool
	}
	return max(lastSteps, min(meagreSteps, r.reserve)), &r.reserve
}

// An errand is a call into another module, with its callees there. It has steps
// of its own, so that a codec or an SDK does not use up those of the whole run.
type errand struct{ steps int }

func (r *run) errandOf(f *frame) *errand {
	switch {
	case f.caller == nil || f.fn.Handler || f.fn.Unit().Module == r.own.Module:
		return nil
	case f.caller.errand != nil:
		return f.caller.errand
	}
	return &errand{errandSteps}
}

// overrun is the panic that ends a frame which has used its steps, or a run which has used twice as many.
type overrun struct{}

func (r *run) spend() {
	if r.steps++; r.steps > 2*r.limit {
		panic(overrun{})
	}
	if f := r.top; f != nil {
		if f.errand != nil && len(r.wrappers) == 0 { // the wrappers at a copy are the caller's business
			f.errand.steps--
		}
		if f.steps--; f.steps < 0 {
			panic(overrun{})
		}
	}
}

// exhausted reports whether the run should wind up: finish its frames, but step into no more calls.
func (r *run) exhausted() bool { return r.steps > r.limit }
