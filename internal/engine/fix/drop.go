package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// drop replaces a wrapper that does nothing, and goes only to copies, by what it wraps.
func (p *planner) drop(made stream.Site, b dispatch.Blocker) (*remedy, *Refusal) {
	c, f, no := p.open(made)
	if no != nil {
		return nil, no
	}
	inner, t := p.wrapped(c.Node(), b.Side)
	if inner == nil && b.Layer.Layer.Std {
		return nil, Standard.Of(b.Layer.Name)
	}
	if inner == nil || !isStreamOn(b.Side, p.Info.TypeOf(inner)) || contains[*ast.CompositeLit](inner) && kindOf(c) != edge.CallExpr_Args || !p.isOnlyCopied(c) {
		return nil, InUse.Of(b.Layer.Name)
	}
	r := &remedy{risks: risks{WholeCopy, OnPurpose}, evident: true}
	r.Title = "drop " + b.Layer.Name
	// Two edits leave the inner expression free for a fix of its own.
	at := edit.Of(c.Node())
	r.Edits = []edit.Edit{{Span: span{Pos: at.Pos, End: inner.Pos()}}, {Span: span{Pos: inner.End(), End: at.End}}}
	if f.hasComments(r.Edits[0].Span) || f.hasComments(r.Edits[1].Span) {
		return nil, InUse.Of(b.Layer.Name)
	}
	if t == nil {
		return r, nil
	}
	// A type that is left unused would fail a linter, so it is better mended by a method.
	deletions := p.deleteType(t, f)
	if r.Edits = append(r.Edits, deletions...); deletions == nil && !t.Obj().Exported() && p.isMadeOnce(t) {
		return nil, InUse.Of(b.Layer.Name)
	}
	return r, nil
}

// wrapped returns the stream that an expression wraps, if the wrapper passes each call on and does no more. It also returns the user's type, if it makes one.
func (p *planner) wrapped(n ast.Node, side stream.Side) (ast.Expr, *types.Named) {
	switch call, _ := p.asCall(n); p.callee(n) {
	case "io.NopCloser", "io/ioutil.NopCloser", "io.MultiReader", "io.MultiWriter":
		if len(call.Args) == 1 && !call.Ellipsis.IsValid() {
			return call.Args[0], nil
		}
	}
	lit := asLiteral(n)
	if lit == nil || lit.Type == nil || len(lit.Elts) != 1 {
		return nil, nil
	}
	for field, value := range p.fieldsOf(lit) {
		t := namedOf(p.Info.TypeOf(lit))
		_, path := promotion(p.Info.TypeOf(lit), side.Basic())
		declares := func(name string) bool { return t != nil && p.declaresMember(t, name) }
		if slices.ContainsFunc([]string{"WriteTo", "ReadFrom", "Seek", side.Other().Basic()}, declares) {
			break
		}
		if len(path) > 0 && path[0].Origin() == field {
			return value, p.ifInSight(t)
		}
		if p.ifInSight(t) == nil {
			break
		}
		if m, no := p.readMethod(t.Origin(), side, side.Transfer(), false); no == nil && m.isIdle() && m.inner == m.self+"."+code(field.Name()) {
			return value, t.Origin()
		}
	}
	return nil, nil
}

func (p *planner) ifInSight(t *types.Named) *types.Named {
	if t == nil || p.pkgOf(t.Obj()) == nil || !isGlobal(t.Obj()) {
		return nil
	}
	return t.Origin()
}

// isOnlyCopied reports whether the value of c is only ever taken as a reader or a writer, so that no one calls its Close.
func (x *program) isOnlyCopied(c cursor) bool {
	if v := x.definedBy(c); v != nil {
		return !slices.ContainsFunc(x.uses[v], func(use cursor) bool { return isWritten(use) || !x.isOnlyCopied(use) })
	}
	takers := []string{"io.MultiReader", "io.MultiWriter", "net/http.ServeContent"}
	return isStdType(x.takenAs(c), "io", "Reader", "Writer") || kindOf(c) == edge.CallExpr_Args && slices.Contains(takers, x.callee(c.Parent().Node()))
}

// isMadeOnce reports whether an unexported type has just one mention outside its own receivers, in any build.
func (x *program) isMadeOnce(t *types.Named) bool {
	mentions := 0
	for _, use := range x.uses[t.Obj()] {
		decl, ok := topOf(use).Node().(*ast.FuncDecl)
		if !ok || decl.Recv == nil || !edit.Of(decl.Recv).Holds(use.Node().Pos()) {
			mentions++
		}
	}
	return mentions == 1 && !t.Obj().Exported() && !x.pkgOf(t.Obj()).outsiders().mention(t.Obj().Name())
}

// deleteType returns the edits that delete a type that is made once, and its methods, if they are all in f.
func (x *program) deleteType(t *types.Named, f *file) []edit.Edit {
	decl := topOf(x.defs[t.Obj()]).Node().(*ast.GenDecl)
	if !x.isMadeOnce(t) || len(decl.Specs) > 1 {
		return nil
	}
	withDoc := func(n ast.Node, doc *ast.CommentGroup) span {
		if doc != nil {
			return span{Pos: doc.Pos(), End: n.End()}
		}
		return edit.Of(n)
	}
	spans := []span{withDoc(decl, decl.Doc)}
	for fn := range t.Methods() {
		method := x.declOf(fn)
		if method == nil || len(method.Body.List) > 1 {
			return nil // its body may be the last use of something else
		}
		spans = append(spans, withDoc(method, method.Doc))
	}
	var edits []edit.Edit
	slices.SortFunc(spans, func(a, b span) int { return int(a.Pos - b.Pos) })
	for i, s := range spans {
		switch next := i + 1; {
		case x.fileAt(s.Pos) != f:
			return nil
		case next < len(spans) && x.fileAt(spans[next].Pos) == f && f.IsBlank(span{Pos: s.End, End: spans[next].Pos}):
			spans[next].Pos = s.Pos
		default:
			edits = append(edits, f.Deletion(s))
		}
	}
	return edits
}

// mergeLimits turns io.LimitReader(io.LimitReader(r, a), b), whose inner call is at a site, into io.LimitReader(r, min(a, b)).
func (p *planner) mergeLimits(made stream.Site) (*remedy, *Refusal) {
	c, f, no := p.open(made)
	if no != nil {
		return nil, no
	}
	isLimit := func(n ast.Node) bool {
		call, _ := p.asCall(n)
		return n == call && p.callee(n) == "io.LimitReader" && len(call.Args) == 2
	}
	top := c
	for kind, i := top.ParentEdge(); kind == edge.CallExpr_Args && i == 0 && isLimit(top.Parent().Node()); kind, i = top.ParentEdge() {
		top = top.Parent()
	}
	if top == c || !isLimit(c.Node()) || !p.isOnlyCopied(top) || f.hasComments(edit.Of(top.Node())) || !p.hasBuiltIn(top.Node().Pos(), "min", "go1.21") {
		return nil, InUse.Of("the limit")
	}
	var sizes []code
	outer := top.Node().(*ast.CallExpr)
	reader := ast.Expr(outer)
	for isLimit(reader) {
		args := reader.(*ast.CallExpr).Args
		size := p.quote(args[1], nil)
		if p.constant(args[1]) == nil && strings.Contains(string(size), token.SHL.String()) {
			size = "int64(" + size + ")" // min would make an int of 1<<k
		}
		reader, sizes = args[0], slices.Insert(sizes, 0, size)
	}
	r := &remedy{risks: risks{WholeCopy}, evident: true}
	r.Title = "merge the limits"
	r.Edits = []edit.Edit{
		{Span: span{Pos: outer.Args[0].Pos(), End: reader.Pos()}},
		{Span: span{Pos: reader.End(), End: outer.Args[1].End()}, Code: ", min(" + edit.Join(sizes, ", ") + ")"},
	}
	return r, p.localize(r, f)
}
