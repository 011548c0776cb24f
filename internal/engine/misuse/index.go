package misuse

import (
	"go/ast"
	"go/types"
	"iter"
	"sync"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// An index adds to the index of a package's syntax the calls that the checks start from, and follow.
type index struct {
	*syntax.Index
	pkg     *Package
	named   map[string][]*ast.CallExpr          // the calls, by the last word of what they call
	callers func() map[ast.Node][]*ast.CallExpr // by function
	graphs  map[ast.Node]*flowGraph             // by function
	symbols symbols
	spent   int // steps, on all paths
}

func newIndex(pkg *Package) *index {
	x := &index{
		Index:  syntax.New(pkg.Info, pkg.Files),
		pkg:    pkg,
		named:  map[string][]*ast.CallExpr{},
		graphs: map[ast.Node]*flowGraph{},
	}
	for call := range x.allCalls() {
		name := lastWord(call.Fun)
		x.named[name] = append(x.named[name], call)
	}
	x.callers = sync.OnceValue(func() map[ast.Node][]*ast.CallExpr {
		callers := map[ast.Node][]*ast.CallExpr{}
		for call := range x.allCalls() {
			if fn := x.callee(call); fn != nil {
				callers[fn] = append(callers[fn], call)
			}
		}
		return callers
	})
	return x
}

func isTooLarge(decl ast.Node) bool { return decl.End()-decl.Pos() > bound.DeclarationSize }

// allCalls yields every call, but for those in declarations that are too large.
func (x *index) allCalls() iter.Seq[*ast.CallExpr] {
	return func(yield func(*ast.CallExpr) bool) {
		for _, file := range x.pkg.Files {
			for _, decl := range file.Decls {
				if isTooLarge(decl) {
					continue
				}
				for call := range syntax.All[*ast.CallExpr](decl) {
					if !yield(call) {
						return
					}
				}
			}
		}
	}
}

// lastWord returns the f of f or of x.f, or "".
func lastWord(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// candidates returns the calls of anything that has one of the names. That takes no look at
// types, which keeps the checks cheap, and so the caller must still ask what each one calls.
func (x *index) candidates(names ...string) (all []*ast.CallExpr) {
	for _, name := range names {
		all = append(all, x.named[name]...)
	}
	return all
}

// callee returns the declaration or literal in this package that a call runs, or nil.
func (x *index) callee(call *ast.CallExpr) ast.Node {
	fun := call.Fun
	if x.isCallback(call) {
		fun = call.Args[0]
	}
	if fn := x.Function(fun); fn != nil && !isTooLarge(fn) {
		return fn
	}
	return nil
}

// isCallback reports whether a call is of a method of RawConn, which runs its argument.
func (x *index) isCallback(call *ast.CallExpr) bool {
	role := x.Role(call)
	return (role == known.Control || role == known.Poll) && len(call.Args) == 1
}

// parameters returns the variables of a call's callee that its operands become, or nil.
func (x *index) parameters(fn ast.Node, call *ast.CallExpr) []*types.Var {
	if x.isCallback(call) {
		return nil // RawConn supplies the descriptor
	}
	return x.Parameters(fn, call)
}

// hasRole returns a test for calls with some role.
func (x *index) hasRole(role known.Role) func(*ast.CallExpr) bool {
	return func(call *ast.CallExpr) bool { return x.Role(call) == role }
}

// waits reports whether a call sleeps, blocks, checks a context or sets a deadline.
func (x *index) waits(call *ast.CallExpr) bool {
	callee := x.Callee(call)
	return known.Waits(callee.Pkg, callee.Name)
}

// isCopy reports whether a call is of io.Copy or its like, which take a destination and then a source.
func (x *index) isCopy(call *ast.CallExpr) bool {
	switch x.Model(call) {
	case known.Copy, known.CopyN, known.CopyBuffer:
		return len(call.Args) >= 2
	}
	return false
}

// prints reports whether a call writes to the standard output or error.
func (x *index) prints(call *ast.CallExpr) bool {
	return x.Role(call) == known.Write && x.IsTerminal(x.Operands(call)[0])
}

// isZeroOrNil reports whether e is 0 or nil. A raw system call has the one where its wrapper has the other.
func (x *index) isZeroOrNil(e ast.Expr) bool { return x.IsZero(e) || x.IsNil(e) }
