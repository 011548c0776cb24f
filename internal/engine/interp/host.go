package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Host directs a run.
type Host interface {
	// Follows reports whether fn has a part in what the run is for. Any other
	// function is a helper, which gets a few steps of its own.
	Follows(fn *ir.Func) bool
	// Admits is asked before each call of such a function, and may refuse it.
	Admits(fn *ir.Func) bool
	// Leads reports whether fn must run, even if no call of it is followed.
	Leads(fn *ir.Func) bool
	// Skipped says that a call was not followed. fn is nil if the callee is not known.
	Skipped(site *Site, fn *ir.Func)
	// Abandoned says that a call ran out of steps before its end.
	Abandoned(site *Site, fn *ir.Func)

	// Copy is called for each copy.
	Copy(site *Site, name string, op stream.Op, dst, src Value)
	// Model does what a function does, if this package has no model of it.
	Model(site *Site, ref ir.Ref, f known.Func, args []Value) []Value
	// Method may do what a method of a standard or lazy value does, and reports whether it did.
	Method(site *Site, a *Atom, name string, args []Value) ([]Value, bool)
	// Opaque is called with the arguments of each call that is not followed.
	Opaque(site *Site, args []Value)
}

// A Watcher sees one method run. While it is set, the Host is not told of copies or calls.
type Watcher interface {
	Observe(in *ir.Instr, args []Value)
	// Intercept may take over a method call, and reports whether it did.
	Intercept(site *Site, receiver Value, name string, args []Value) bool
	Copy(site *Site, op stream.Op, dst, src Value)
	// Descriptor is a call of SyscallConn.
	Descriptor(site *Site, a *Atom)
	// Assert may replace the answer to a type assertion.
	Assert(a *Atom, t *ir.Type, as Value, holds cond.Cond) (Value, cond.Cond)
	// IsHole reports whether a stands for a stream that may be replaced.
	IsHole(a *Atom) bool

	Enter(fn *ir.Func)
	Opaque(site *Site, ref ir.Ref, args []Value)        // a function with no summary
	Unresolved(site *Site, method string, args []Value) // a callee out of sight
	Skim(fn *ir.Func, args []Value)                     // a function past a bound
}

// A Bystander is the Host that follows nothing, and has no models.
type Bystander struct{}

func (Bystander) Follows(*ir.Func) bool                                { return false }
func (Bystander) Admits(*ir.Func) bool                                 { return true }
func (Bystander) Leads(*ir.Func) bool                                  { return false }
func (Bystander) Skipped(*Site, *ir.Func)                              {}
func (Bystander) Abandoned(*Site, *ir.Func)                            {}
func (Bystander) Copy(*Site, string, stream.Op, Value, Value)          {}
func (Bystander) Model(*Site, ir.Ref, known.Func, []Value) []Value     { return nil }
func (Bystander) Method(*Site, *Atom, string, []Value) ([]Value, bool) { return nil, false }
func (Bystander) Opaque(*Site, []Value)                                {}

func (vs *Values) isHole(a *Atom) bool { return vs.Watcher != nil && vs.Watcher.IsHole(a) }
