// Package effect tells what some code may do, with the functions in sight that it calls.
//
// A fix repeats some statements of a Read after each move of the kernel's, asks others before it,
// and leaves the rest out. Which is which depends on their effects:
//
//	c.total += n               // adds, and writes the place total
//	c.last = time.Now()        // changes, but a second run adds nothing
//	if c.closed.Load() { … }   // is pure, and reads the place closed
//	c.limiter.Wait(ctx)        // waits
//
// The answer holds for every path, and errs towards more effects: a call out of
// sight changes something, adds each time, and may write through all its pointers.
package effect

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A Place is a field or a variable, or else whatever that leads to. All instances of a field count as one.
type Place struct {
	types.Object
	Contents bool // it is what the variable points to or holds, as in *p or m[k]
}

// Places is a set of places.
type Places map[Place]bool

// Has reports whether s has a variable, or what that leads to.
func (s Places) Has(obj types.Object) bool { return s[Place{obj, false}] || s[Place{obj, true}] }

// Meets reports whether the two sets have a place in common.
func (s Places) Meets(other Places) bool {
	for p := range s {
		if other[p] {
			return true
		}
	}
	return false
}

// Add adds more to s.
func (s Places) Add(more Places) { maps.Copy(s, more) }

// Union is like Add, but returns the set, which it makes if s is nil.
func (s Places) Union(more Places) Places {
	if s == nil {
		s = Places{}
	}
	s.Add(more)
	return s
}

// Effects is what some code may do.
type Effects struct {
	Reads, Writes Places

	Changes bool // something that outlasts it; code that does not may be run at any time
	Adds    bool // running it twice does more than running it once, for all that is known
	Sets    bool // it stores something other than an update, as in c.last = off or c.done[i] = true
	Replies bool // it calls WriteHeader, which acts only the first time
	Waits   bool // it may block or sleep
	Streams bool // it reads, writes, flushes, seeks or closes a stream, cancels a context, panics or exits
	Clock   bool // it asks the time
	Unseen  bool // it calls code that is out of sight
	Tells   bool // it calls a function value or sends on a channel, and so may be paced or stopped in return
	Prints  bool // it writes a message for people
	MayFail bool // it makes a call out of sight that returns an error, as any that writes would

	Callees   []ast.Node                // the functions in sight that it may run
	Arguments map[*types.Var][]ast.Expr // what their parameters are given; nil stands for a part of a list

	mutexes map[types.Object]LockOp // all that it does to each
}

func newEffects() *Effects {
	return &Effects{Reads: Places{}, Writes: Places{}, Arguments: map[*types.Var][]ast.Expr{}, mutexes: map[types.Object]LockOp{}}
}

// IsPure reports whether the code may be run more often, or less, with no one the wiser.
func (e *Effects) IsPure() bool { return !e.Changes && !e.Waits && !e.ShiftsLock() }

// ShiftsLock reports whether the code takes a lock and keeps it, or releases one that it did not take.
func (e *Effects) ShiftsLock() bool {
	for _, ops := range e.mutexes {
		if ops != Lock|Unlock {
			return true
		}
	}
	return false
}

// Interferes reports whether the code has a part in the copy itself, so that it can be neither left out nor put off.
func (e *Effects) Interferes() bool { return e.Waits || e.Streams || e.ShiftsLock() }

// A LockOp is what a method does to a mutex.
type LockOp uint8

// The operations, as bits.
const (
	Lock LockOp = 1 << iota
	Unlock
)

// LockOpOf returns what fn does to its receiver if it is a method of a mutex, or else zero. fn may be nil.
// Like sync.Locker, it goes by the name and the signature.
func LockOpOf(fn *types.Func) LockOp {
	if fn == nil {
		return 0
	}
	if sig := fn.Signature(); sig.Recv() == nil || sig.Params().Len()+sig.Results().Len() > 0 {
		return 0
	}
	switch fn.Name() {
	case "Lock", "RLock":
		return Lock
	case "Unlock", "RUnlock":
		return Unlock
	}
	return 0
}

// A Finder finds the effects of the code in sight.
type Finder struct {
	*syntax.Index

	// DiffersByBuild reports whether another build has a different function in the place of one. That is then out of sight.
	DiffersByBuild func(*ast.FuncDecl) bool
}

// EffectsOf returns those of some nodes. A variable that is declared in own lasts only as long as they run.
func (f *Finder) EffectsOf(own syntax.Span, nodes ...ast.Node) *Effects {
	w := &walker{Finder: f, Effects: newEffects(), own: own, entered: map[ast.Node]bool{}}
	for _, n := range nodes {
		if n != nil {
			ast.Walk(w, n)
		}
	}
	return w.Effects
}

// IsOwn reports whether e is _, or a variable that is declared in own.
func (f *Finder) IsOwn(own syntax.Span, e ast.Expr) bool {
	v := f.LocalVar(e)
	return syntax.IsBlank(e) || v != nil && own.Holds(v.Pos())
}

// Updates reports whether an assignment computes one of its left sides from itself, as x += n and x = append(x, n) do.
func (f *Finder) Updates(s *ast.AssignStmt, lhs ast.Expr) bool {
	isTarget := func(obj types.Object) bool { return obj == f.Target(lhs) }
	return !syntax.IsPlainAssignment(s) || slices.ContainsFunc(s.Rhs, func(rhs ast.Expr) bool { return f.Mentions(rhs, isTarget) })
}
