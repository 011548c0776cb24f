package survey

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/remedy"
)

// The statements of a Read or Write that count. Adding the whole copy's count
// once gives the same total, so the new method repeats them.

// isCount reports whether e is the number of bytes that this call moves.
func (b *body) isCount(f *frame, e ast.Expr) bool {
	if f.depth > 0 {
		return f.count != nil && b.object(e) == f.count
	}
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && b.object(call.Fun) == types.Universe.Lookup("len") {
		return b.side.Basic() == "Write" && b.object(call.Args[0]) == b.buf
	}
	return b.called && b.n != nil && b.object(e) == b.n
}

// total returns the code that stands for e in the new method, if e is the count, converted or not.
func (b *body) total(f *frame, e ast.Expr) (code, bool) {
	operand, conversion := b.unconvert(e)
	t := b.info.TypeOf(e)
	basic, _ := t.Underlying().(*types.Basic)
	switch {
	case !b.isCount(f, operand) || basic != nil && basic.Info()&types.IsInteger == 0 && basic.Kind() != types.Float64:
		return "", false
	case types.Identical(t, types.Typ[types.Int64]):
		return remedy.Count, true
	case conversion != nil:
		return b.quote(f, conversion, nil) + "(" + remedy.Count + ")", true
	}
	return code(t.String()) + "(" + remedy.Count + ")", t == basic
}

// isState reports whether e is a field of the receiver or a variable of the package, at any depth.
func (b *body) isState(f *frame, e ast.Expr) bool {
	root := b.root(e)
	return root != nil && (root == f.self || root.Parent() == b.pkg.Scope())
}

// isWithin reports whether e is a part of the receiver itself, with no pointer on the way. It notes the parts.
func (b *body) isWithin(f *frame, e ast.Expr) bool {
	sel, ok := ast.Unparen(e).(*ast.SelectorExpr)
	b.parts = append(b.parts, b.object(e))
	return ok && !b.viaPointer(sel) && !isPointer(b.info.TypeOf(e)) && (b.object(sel.X) == f.self || b.isWithin(f, sel.X))
}

// viaPointer reports whether a field is promoted from an embedded pointer.
func (b *body) viaPointer(sel *ast.SelectorExpr) bool {
	s := b.info.Selections[sel]
	return s == nil || slices.ContainsFunc(fieldsOn(s.Recv(), s.Index()), func(f *types.Var) bool { return isPointer(f.Type()) })
}

// count reads a statement that adds delta to counter.
func (b *body) count(f *frame, s ast.Stmt, counter, delta ast.Expr) bool {
	total, ok := b.total(f, delta)
	if !ok || !b.isState(f, counter) {
		return false
	}
	for b.object(counter) == nil {
		switch e := ast.Unparen(counter).(type) {
		case *ast.StarExpr:
			counter = e.X
		case *ast.UnaryExpr:
			counter = e.X
		}
	}
	b.counters, b.counted = append(b.counters, b.object(counter)), append(b.counted, spanOf(s))
	b.books = append(b.books, b.quote(f, s, map[ast.Node]code{delta: total}))
	b.countsOnSuccess = b.countsOnSuccess || b.mayHaveLeft
	if sel, ok := ast.Unparen(counter).(*ast.SelectorExpr); !ok || b.viaPointer(sel) || b.object(sel.X) != f.self && !b.isWithin(f, sel.X) {
		b.shared = true
	}
	return b.object(counter) != f.self
}

// longCount reads x = x + n.
func (b *body) longCount(f *frame, s *ast.AssignStmt) bool {
	sum, ok := s.Rhs[0].(*ast.BinaryExpr)
	return ok && s.Tok == token.ASSIGN && len(s.Lhs) == 1 && sum.Op == token.ADD &&
		types.ExprString(sum.X) == types.ExprString(s.Lhs[0]) && b.count(f, s, s.Lhs[0], sum.Y)
}

// call reads an atomic addition, a lock or unlock, or a call of a helper that does no more than a body may.
func (b *body) call(f *frame, s *ast.ExprStmt) bool {
	call, fn := b.asCall(s.X)
	if fn == nil || fn.Pkg() == nil {
		return false
	}
	recv := b.receiverOf(call)
	switch {
	case recv != nil && !b.isState(f, recv):
		return false
	case fn.Pkg().Path() == "sync/atomic" && strings.HasPrefix(fn.Name(), "Add"):
		b.synchronized = true
		if recv == nil {
			return b.count(f, s, call.Args[0], call.Args[1])
		}
		return b.count(f, s, recv, call.Args[0])
	case recv != nil && isStd(fn, "sync", "Lock", "Unlock"):
		b.synchronized, b.books = true, append(b.books, b.quote(f, s, nil))
		b.locks, b.counted = append(b.locks, b.object(recv)), append(b.counted, spanOf(s))
		if b.held++; fn.Name() == "Unlock" {
			b.held -= 2
		}
		return b.held >= 0
	}
	return b.helper(f, s, call, fn)
}

func (b *body) helper(f *frame, s ast.Stmt, call *ast.CallExpr, fn *types.Func) bool {
	inner := b.enter(fn, f.depth+1)
	if inner == nil || len(call.Args) > 1 || fn.Signature().RecvTypeParams().Len()+fn.Signature().TypeParams().Len() > 0 {
		return false
	}
	if recv := b.receiverOf(call); recv != nil {
		// A method of a copy, or of an embedded field, would mean something else if it stood here.
		if !isPointer(inner.self.Type()) || len(b.info.Selections[ast.Unparen(call.Fun).(*ast.SelectorExpr)].Index()) > 1 {
			return false
		}
		if inner.selfCode = b.quote(f, recv, nil); b.object(recv) != f.self {
			b.shared = b.shared || !b.isWithin(f, recv)
		}
	}
	var total code
	if len(call.Args) == 1 {
		var ok bool
		if total, ok = b.total(f, call.Args[0]); !ok {
			return false
		}
		inner.count = fn.Signature().Params().At(0)
	}
	_, decl := b.declOf(fn)
	books, counters, held := len(b.books), len(b.counters), b.held
	if !b.statements(inner, decl.Body.List) || !b.leave(inner) || b.held != held {
		return false
	}
	b.counted = append(b.counted, spanOf(s))
	// A narrower parameter may not hold a whole copy's count. The helper's statements then stand in for it.
	if len(b.counters) > counters && slices.Contains([]string{"int64", "uint64"}, inner.count.Type().Underlying().String()) {
		b.books = append(b.books[:books], b.quote(f, s, map[ast.Node]code{call.Args[0]: total}))
	}
	return true
}

// quote returns the source of n as the new method must say it.
func (b *body) quote(f *frame, n ast.Node, replace map[ast.Node]code) code {
	return b.Program.quote(n, func(n ast.Node) (code, bool) {
		if text, ok := replace[n]; ok {
			return text, true
		}
		if id, ok := n.(*ast.Ident); ok && f.self != nil && b.info.Uses[id] == f.self {
			return f.selfCode, true
		}
		return "", false
	})
}
