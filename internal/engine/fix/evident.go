package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// isEvident reports whether nothing can tell if the kernel takes the whole of a copy. That holds if
//
//   - the source is a file that the function opens, and no one else can close;
//   - the destination is a file or a socket;
//   - each wrapper is made in the function, and never leaves it; and
//   - nothing looks into the error, which takes another form.
func (p *planner) isEvident(s *stream.Sighting) bool {
	at, ok := p.cursorAt(s.At)
	open, opened := p.cursorAt(s.Src.End().Made)
	if !ok || !opened || p.callee(open.Node()) != "os.Open" || funcOf(open) != funcOf(at) || kindOf(at) == edge.GoStmt_Call {
		return false
	}
	parts := []cursor{at}
	for layer := range layers(s.Copy) {
		made, ok := p.cursorAt(layer.Made)
		switch {
		case layer.Implicit:
		case !ok || funcOf(made) != funcOf(at) || layer.HTTP() != nil:
			return false
		default:
			parts = append(parts, made)
		}
	}
	isOther := func(other *stream.Sighting) bool {
		end := other.Dst.End()
		isBare := end.Kind == stream.File || end.Kind.IsSocket() || end.Kind == stream.Open
		return !isBare || other.Dst.Height != s.Dst.Height || other.Src.End().Made != s.Src.End().Made
	}
	if slices.ContainsFunc(p.copiesAt(s.At), isOther) || isMaskedOnPurpose(s) {
		return false
	}
	// A ReadFrom that the copy has not used so far must be one of the standard library's, for any caller.
	dst, _ := p.cursorAt(s.Dst.End().Made)
	isOpenedHere := dst.Valid() && funcOf(dst) == funcOf(at)
	if (s.Op == stream.Loop || s.Dst.Inner != nil) && !isOpenedHere {
		return false
	}
	escapes := func(c cursor) bool { return !p.staysAmong(c, parts) }
	return !slices.ContainsFunc(parts[1:], escapes) && !escapes(open) && !p.isErrorExamined(at)
}

// staysAmong reports whether the value of c goes only into some expressions, apart from being closed or asked within its function.
func (x *program) staysAmong(c cursor, parts []cursor) bool {
	if assign, ok := c.Parent().Node().(*ast.AssignStmt); ok && len(assign.Rhs) == 1 {
		return x.usesStayAmong(c, x.localVar(assign.Lhs[0]), parts)
	}
	if spec, ok := c.Parent().Node().(*ast.ValueSpec); ok && len(spec.Values) == 1 {
		return x.usesStayAmong(c, x.localVar(spec.Names[0]), parts)
	}
	return slices.ContainsFunc(parts, func(part cursor) bool {
		lit := asLiteral(part.Node())
		isCall := kindOf(c) == edge.CallExpr_Args && c.Parent() == part && x.declOfCall(part) == nil
		return part != c && (isCall || lit != nil && slices.ContainsFunc(lit.Elts, func(e ast.Expr) bool {
			pair, _ := e.(*ast.KeyValueExpr)
			return e == c.Node() || pair != nil && pair.Value == c.Node()
		}))
	})
}

func (x *program) declOfCall(c cursor) *ast.FuncDecl {
	_, fn := x.asCall(c.Node())
	return x.declOf(fn)
}

func (x *program) usesStayAmong(value cursor, v *types.Var, parts []cursor) bool {
	if v == nil || !x.isStable(v) || !edit.Of(value.Parent().Node()).Holds(v.Pos()) {
		return false
	}
	return !slices.ContainsFunc(x.uses[v], func(use cursor) bool {
		fn := funcOf(use)
		if fn != funcOf(value) && kindOf(fn.Parent()) != edge.DeferStmt_Call {
			return true
		}
		if kindOf(use) != edge.SelectorExpr_X {
			return !x.staysAmong(use, parts)
		}
		// A method of the user's might let its receiver out.
		member := use.Parent()
		if _, isField := x.object(member.Node().(ast.Expr)).(*types.Var); isField {
			_, isNumber := x.Info.TypeOf(member.Node().(ast.Expr)).Underlying().(*types.Basic)
			return !isNumber || isAddressed(member)
		}
		isCalled := kindOf(member) == edge.CallExpr_Fun && kindOf(member.Parent()) != edge.GoStmt_Call
		return !isCalled || !isEnd(v.Type()) && member.Node().(*ast.SelectorExpr).Sel.Name != "Close"
	})
}

// isErrorExamined reports whether the error of a copy, which is a call or a loop, may meet
// more than a test for nil or io.EOF, a log, or a return to a caller that is out of sight.
func (x *program) isErrorExamined(at cursor) bool {
	w := &errorWalker{program: x, seen: map[any]bool{}}
	if _, isLoop := at.Node().(*ast.ForStmt); !isLoop {
		return w.examines(at)
	}
	for c := range at.Preorder((*ast.CallExpr)(nil)) {
		if _, fn := x.asCall(c.Node()); fn != nil && (fn.Name() == "Read" || fn.Name() == "Write") && w.examines(c) {
			return true
		}
	}
	return false
}

type errorWalker struct {
	*program
	seen map[any]bool
}

// examines follows an error, or the last result of a call.
func (w *errorWalker) examines(c cursor) bool {
	switch parent := c.Parent().Node().(type) {
	case *ast.ExprStmt, *ast.DeferStmt:
		return false
	case *ast.AssignStmt, *ast.ValueSpec:
		lhs := assignedTo(c)
		return lhs != nil && !isBlank(lhs) && w.examinesVar(w.localVar(lhs))
	case *ast.ReturnStmt:
		return w.examinesResult(funcOf(c))
	case *ast.BinaryExpr:
		return parent.Op != token.EQL && parent.Op != token.NEQ || !w.isNil(parent.Y) && !w.isEOF(parent.Y)
	case *ast.CallExpr:
		_, fn := w.asCall(parent)
		switch {
		case fn == nil || fn.Pkg() == nil:
			return w.asBuiltIn(parent, "panic") == nil
		case isStd(fn, "errors", "Is"):
			return !w.isEOF(parent.Args[1])
		case isStd(fn, "errors", "Join") || isStd(fn, "fmt", "Errorf"):
			return w.examines(c.Parent())
		}
		isToTerminal := len(parent.Args) > 0 && w.isTerminal(parent.Args[0])
		return !known.Logs(fn.Pkg().Path(), fn.Name()) && !isToTerminal
	}
	return true
}

func (w *errorWalker) examinesVar(v *types.Var) bool {
	if v == nil || w.seen[v] {
		return v == nil
	}
	w.seen[v] = true
	return v.Kind() == types.ResultVar && w.examinesResult(funcOf(w.defs[v])) || slices.ContainsFunc(w.uses[v], w.examines)
}

func (w *errorWalker) examinesResult(fn cursor) bool {
	decl, ok := fn.Node().(*ast.FuncDecl)
	if !ok || decl.Recv != nil {
		return true // its callers cannot be told
	}
	if w.seen[decl] {
		return false
	}
	w.seen[decl] = true
	return slices.ContainsFunc(w.uses[w.Info.Defs[decl.Name]], func(use cursor) bool {
		return kindOf(whole(use)) != edge.CallExpr_Fun || w.examines(whole(use).Parent())
	})
}
