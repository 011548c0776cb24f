package fix

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// drop replaces a wrapper that does nothing, and goes only to copies, by what it wraps.
func (p *planner) drop(made stream.Site, b dispatch.Blocker) decision {
	return p.editAt(dropWrapper, made, func(c cursor, f *file) (*remedy, *Refusal) {
		inner, t := p.wrapped(c.Node(), b.Side)
		inUse := InUse.Of(b.Layer.Name)
		switch {
		case inner == nil && b.Layer.Layer.Std:
			return nil, Standard.Of(b.Layer.Name)
		case inner == nil, !syntax.IsStreamOn(b.Side, p.Info.TypeOf(inner)), !p.isOnlyCopied(c):
			return nil, inUse
		case syntax.Contains[*ast.CompositeLit](inner) && c.ParentEdgeKind() != edge.CallExpr_Args:
			return nil, inUse // a literal may not stand bare in the header of an if
		}
		// Two edits leave the inner expression free for a fix of its own.
		before, after := edit.Delete(c.Node().Pos(), inner.Pos()), edit.Delete(inner.End(), c.Node().End())
		if f.HasComments(before.Span) || f.HasComments(after.Span) {
			return nil, inUse
		}
		r := newRemedy("drop "+b.Layer.Name, before, after)
		r.risks, r.evident = risks{WholeCopy, OnPurpose}, true
		if t != nil && p.isMadeOnce(t) {
			// A type that is left unused would fail a linter. If it cannot go too, a method is the better fix.
			deletions := p.deleteType(t, f)
			if deletions == nil {
				return nil, inUse
			}
			r.Edits = append(r.Edits, deletions...)
		}
		return r, nil
	})
}

// wrapped returns the stream that an expression wraps, if the wrapper passes each call on and does no more, or else nil.
// It also returns the user's type, if the expression makes one.
func (p *planner) wrapped(n ast.Node, side stream.Side) (ast.Expr, *types.Named) {
	if p.Calls(n, "io", "NopCloser", "MultiReader", "MultiWriter") || p.Calls(n, "io/ioutil", "NopCloser") {
		if call, _ := p.AsCall(n); len(call.Args) == 1 && !call.Ellipsis.IsValid() {
			return call.Args[0], nil
		}
	}
	lit := syntax.AsLiteral(n)
	if lit == nil || lit.Type == nil || len(lit.Elts) != 1 {
		return nil, nil
	}
	t := p.Info.TypeOf(lit)
	for field, value := range p.FieldsOf(lit) { // there is just one
		if p.onlyPassesTo(t, field, side) {
			return value, p.usersType(t)
		}
	}
	return nil, nil
}

// onlyPassesTo reports whether all that a copy can ask of the struct t is passed on to one of its fields, as it is.
func (p *planner) onlyPassesTo(t types.Type, field *types.Var, side stream.Side) bool {
	declares := func(name string) bool { return shape.Named(t) != nil && syntax.DeclaresMember(t, name) }
	if slices.ContainsFunc([]string{"WriteTo", "ReadFrom", "Seek", side.Other().Basic()}, declares) {
		return false
	}
	if _, path := syntax.Promotion(t, side.Basic()); len(path) > 0 {
		return path[0].Origin() == field
	}
	if p.usersType(t) == nil {
		return false
	}
	m, no := p.readMethod(p.usersType(t), side, side.Transfer(), false)
	if no != nil || !m.IsIdle() {
		return false
	}
	return m.field == field && !m.addressed
}

// usersType returns the declared form of t, if that is at the top level of a package in sight, or else nil.
func (x *program) usersType(t types.Type) *types.Named {
	named := shape.Named(t)
	if named == nil || x.pkgOf(named.Obj()) == nil || !syntax.IsGlobal(named.Obj()) {
		return nil
	}
	return named.Origin()
}

// isOnlyCopied reports whether the value of c is only ever taken as a reader or a writer, so that no one calls its Close.
func (x *program) isOnlyCopied(c cursor) bool {
	if v := x.DefinedBy(c); v != nil {
		return !slices.ContainsFunc(x.Uses(v), func(use cursor) bool { return syntax.IsWritten(use) || !x.isOnlyCopied(use) })
	}
	if syntax.IsType(x.TakenAs(c), "io", "Reader", "Writer") {
		return true
	}
	// These take a list of readers or writers, or an io.ReadSeeker.
	call := c.Parent().Node()
	return c.ParentEdgeKind() == edge.CallExpr_Args &&
		(x.Calls(call, "io", "MultiReader", "MultiWriter") || x.Calls(call, "net/http", "ServeContent"))
}

// isMadeOnce reports whether a type is unexported, and has just one mention outside its own receivers, in any build.
func (x *program) isMadeOnce(t *types.Named) bool {
	mentions := 0
	for _, use := range x.Uses(t.Obj()) {
		decl, ok := syntax.TopOf(use).Node().(*ast.FuncDecl)
		isReceiver := ok && decl.Recv != nil && syntax.Within(use.Node(), decl.Recv)
		if !isReceiver {
			mentions++
		}
	}
	return mentions == 1 && !t.Obj().Exported() && !x.pkgOf(t.Obj()).outsiders().mention(t.Obj().Name())
}

// deleteType returns the edits that delete a type and its methods. It returns nil unless they are all in f, and can go by themselves.
func (x *program) deleteType(t *types.Named, f *file) (edits []edit.Edit) {
	withDoc := func(n ast.Node, doc *ast.CommentGroup) syntax.Span {
		if doc != nil {
			return syntax.Span{Pos: doc.Pos(), End: n.End()}
		}
		return syntax.SpanOf(n)
	}
	def, _ := x.Def(t.Obj())
	decl := syntax.TopOf(def).Node().(*ast.GenDecl)
	if len(decl.Specs) > 1 {
		return nil
	}
	spans := []syntax.Span{withDoc(decl, decl.Doc)}
	for fn := range t.Methods() {
		method := x.DeclOf(fn)
		if method == nil || len(method.Body.List) > 1 {
			return nil // its body may be the last use of something else
		}
		spans = append(spans, withDoc(method, method.Doc))
	}
	if slices.ContainsFunc(spans, func(s syntax.Span) bool { return x.fileAt(s.Pos) != f }) {
		return nil
	}
	// Neighbours go in one edit, since each deletion takes a blank line with it.
	slices.SortFunc(spans, func(a, b syntax.Span) int { return cmp.Compare(a.Pos, b.Pos) })
	for i, s := range spans {
		if next := i + 1; next < len(spans) && f.IsBlank(syntax.Span{Pos: s.End, End: spans[next].Pos}) {
			spans[next].Pos = s.Pos
		} else {
			edits = append(edits, f.Deletion(s))
		}
	}
	return edits
}
