package lower

import (
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A callee is what lowering needs to know of a function that is called.
type callee struct {
	ref     ir.Ref
	model   known.Func
	std     bool
	built   bool // it has a summary
	leads   bool // to a copy
	near    bool // it is in this module
	waits   bool // it may sleep, block or check a context
	carries bool // its receiver, a parameter or a result does
}

type calleeKey struct {
	fn       *types.Func
	detailed bool
}

// callee returns what is known of fn. An import that is judged by its types alone is taken to have a summary of it.
func (f *function) callee(fn *types.Func) *callee {
	fn = fn.Origin()
	// All that a Read or Write calls decides what the wrapper is, so there any import is asked.
	key := calleeKey{fn, f.detailed}
	c := f.callees[key]
	if c != nil {
		return c
	}
	c = &callee{ref: shape.RefOf(fn), std: f.Shapes.IsStd(fn.Pkg())}
	f.callees[key] = c
	c.model, _ = known.Lookup(c.ref.Pkg, c.ref.Name)
	c.waits = (f.detailed || f.AsksAboutWaits(fn)) && f.MayWait(fn, c.ref)
	if d := f.Decl(fn); d != nil {
		c.built, c.leads = d.Built, d.Leads
	} else if f.IsSummarised(c.ref.Pkg) {
		c.built, c.near = true, f.IsNear(c.ref.Pkg)
		if f.detailed || f.Asks(c.ref.Pkg) {
			index := f.Deps.Index(c.ref.Pkg)
			c.built, c.leads = ir.Has(index.Built, c.ref.Name), ir.Has(index.Leads, c.ref.Name)
		}
	}
	sig := fn.Signature()
	c.carries = f.Shapes.Carries(sig) || sig.Recv() != nil && f.Shapes.Carries(sig.Recv().Type())
	return c
}
