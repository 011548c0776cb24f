package fix

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// isEvident reports whether nothing can tell if the kernel takes the whole of a copy. That holds if
//
//   - the source is a file that the function opens, and no one else can close;
//   - the destination is a file or a socket;
//   - each wrapper is made in the function, and never leaves it; and
//   - nothing looks into the error, which takes another form.
func (p *planner) isEvident(s *stream.Sighting) bool {
	at, ok := p.cursorAt(s.At)
	if !ok || at.ParentEdgeKind() == edge.GoStmt_Call {
		return false
	}
	madeHere := func(part *stream.Stream) (cursor, bool) {
		made, ok := p.cursorAt(part.Made)
		return made, ok && syntax.FuncOf(made) == syntax.FuncOf(at)
	}
	open, ok := madeHere(s.Src.End())
	if !ok || !p.Calls(open.Node(), "os", "Open") {
		return false
	}
	var wrappers []cursor
	for layer := range layers(s.Copy) {
		if layer.Implicit {
			continue
		}
		made, ok := madeHere(layer)
		if !ok || layer.HTTP() != nil {
			return false
		}
		wrappers = append(wrappers, made)
	}
	isDifferent := func(other *stream.Sighting) bool { return !isAlike(s, other) }
	if slices.ContainsFunc(p.copiesAt(s.At), isDifferent) || isMaskedOnPurpose(s) {
		return false
	}
	// A ReadFrom that the copy has not used so far must be one of the standard library's, for any caller.
	reachesNewMethod := s.Op == stream.Loop || s.Dst.Inner != nil
	if _, isOpenedHere := madeHere(s.Dst.End()); reachesNewMethod && !isOpenedHere {
		return false
	}
	parts := append([]cursor{at}, wrappers...)
	escapes := func(c cursor) bool { return !p.staysAmong(c, parts) }
	return !escapes(open) && !slices.ContainsFunc(wrappers, escapes) && !p.isErrorExamined(at)
}

// isAlike reports whether another copy at the call of s has the same file, and as many layers over a file or a socket.
func isAlike(s, other *stream.Sighting) bool {
	end := other.Dst.End()
	isBare := end.Kind == stream.File || end.Kind.IsSocket() || end.Kind == stream.Open
	return isBare && other.Dst.Height == s.Dst.Height && other.Src.End().Made == s.Src.End().Made
}

// staysAmong reports whether the value of c goes only into some expressions, apart from being closed or asked within its function.
func (x *program) staysAmong(c cursor, parts []cursor) bool {
	if name := syntax.FirstResult(c); name != nil {
		v := x.LocalVar(name)
		if v == nil || x.ValueOf(v) != c.Node() {
			return false
		}
		return !slices.ContainsFunc(x.Uses(v), func(use cursor) bool { return !x.keepsIn(use, syntax.FuncOf(c), parts) })
	}
	user := c.Parent()
	switch c.ParentEdgeKind() {
	case edge.CallExpr_Args:
		_, fn := x.AsCall(user.Node())
		return slices.Contains(parts, user) && x.DeclOf(fn) == nil // a constructor of the user's might keep it
	case edge.KeyValueExpr_Value:
		user = user.Parent()
	}
	return slices.ContainsFunc(parts, func(part cursor) bool { return part != c && syntax.AsLiteral(part.Node()) == user.Node() })
}

// keepsIn reports whether a use of a file or a wrapper in fn lets it go nowhere but into some expressions.
func (x *program) keepsIn(use, fn cursor, parts []cursor) bool {
	if user := syntax.FuncOf(use); user != fn && user.Parent().ParentEdgeKind() != edge.DeferStmt_Call {
		return false // a closure may run at any time, unless it is deferred
	}
	if use.ParentEdgeKind() != edge.SelectorExpr_X {
		return x.staysAmong(use, parts)
	}
	member := use.Parent()
	if field, ok := x.Object(member.Node().(ast.Expr)).(*types.Var); ok { // a count that is read afterwards
		_, isBasic := x.Info.TypeOf(member.Node().(ast.Expr)).Underlying().(*types.Basic)
		return field.IsField() && isBasic && !syntax.IsAddressed(member)
	}
	call := syntax.MethodCall(use)
	if call == nil || member.Parent().ParentEdgeKind() == edge.GoStmt_Call {
		return false
	}
	// A method of the user's might let its receiver out.
	return syntax.IsEnd(x.Info.TypeOf(use.Node().(ast.Expr))) || x.Object(call.Fun).Name() == "Close"
}
