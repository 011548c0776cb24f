package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// isErrorExamined reports whether the error of a copy, which is a call or a loop, may meet more
// than a test for nil or io.EOF, a log, or a return to a caller that is out of sight. A kernel copy
// wraps its errors in another way, so that a test such as err.(*net.OpError).Op == "write" would fail.
func (x *program) isErrorExamined(at cursor) bool {
	w := &errorWalker{program: x, seen: map[types.Object]bool{}}
	loop, isLoop := at.Node().(*ast.ForStmt)
	if !isLoop {
		return w.examines(at)
	}
	calls := slices.Concat(x.MethodCalls(loop, "Read"), x.MethodCalls(loop, "Write"))
	return slices.ContainsFunc(calls, func(call *ast.CallExpr) bool { return w.examines(x.At(call)) })
}

// An errorWalker follows an error forwards.
type errorWalker struct {
	*program
	seen map[types.Object]bool // the variables that it has been put in, and the functions that have returned it
}

// examines follows an error, or the last result of a call.
func (w *errorWalker) examines(c cursor) bool {
	switch parent := c.Parent().Node().(type) {
	case *ast.ExprStmt, *ast.DeferStmt:
		return false
	case *ast.AssignStmt, *ast.ValueSpec:
		lhs := syntax.LastResult(c) // nil if c is itself a left side
		return lhs != nil && !syntax.IsBlank(lhs) && w.examinesVar(w.LocalVar(lhs))
	case *ast.ReturnStmt:
		return w.examinesResult(syntax.FuncOf(c))
	case *ast.BinaryExpr:
		isEquality := parent.Op == token.EQL || parent.Op == token.NEQ
		return !isEquality || !w.IsNil(parent.Y) && !w.IsEOF(parent.Y)
	case *ast.CallExpr:
		return w.examinesArgument(c.Parent())
	}
	return true
}

// examinesArgument follows an error that is given to a call.
func (w *errorWalker) examinesArgument(c cursor) bool {
	call := c.Node().(*ast.CallExpr)
	switch callee := w.Callee(call); {
	case callee.Pkg == "":
		return w.BuiltIn(call) != "panic"
	case callee == known.ErrorsIs:
		return !w.IsEOF(call.Args[len(call.Args)-1])
	case w.Calls(call, "errors", "Join"), w.Calls(call, "fmt", "Errorf"):
		return w.examines(c)
	default:
		return !known.Logs(callee.Pkg, callee.Name) && !w.IsTerminal(call.Args[0])
	}
}

// examinesVar follows an error that is stored. v is nil unless the place is a local variable.
func (w *errorWalker) examinesVar(v *types.Var) bool {
	if v == nil {
		return true
	}
	if w.seen[v] {
		return false
	}
	w.seen[v] = true
	if def, ok := w.Def(v); ok && v.Kind() == types.ResultVar && w.examinesResult(syntax.FuncOf(def)) {
		return true
	}
	return slices.ContainsFunc(w.Uses(v), w.examines)
}

// examinesResult follows an error that a function returns.
func (w *errorWalker) examinesResult(fn cursor) bool {
	decl, ok := fn.Node().(*ast.FuncDecl)
	if !ok || decl.Recv != nil {
		return true // the callers of a literal or a method cannot be told
	}
	obj := w.Info.Defs[decl.Name]
	if w.seen[obj] {
		return false
	}
	w.seen[obj] = true
	return slices.ContainsFunc(w.Uses(obj), func(use cursor) bool {
		fun := syntax.Whole(use)
		return fun.ParentEdgeKind() != edge.CallExpr_Fun || w.examines(fun.Parent())
	})
}
