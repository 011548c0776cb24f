package fix

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A wrapping is an expression that puts a wrapper on a stream.
type wrapping struct {
	inner ast.Expr
	typ   types.Type
	field *types.Var // that holds inner; nil for a function of package io
}

// dropWrapper plans to replace a wrapper that does nothing by what it wraps.
func (p *planner) dropWrapper(made stream.Site) (*remedy, *refusal) {
	c, ok := p.cursor(made)
	if !ok || !p.isEditable(p.files[made.Source]) {
		return nil, unsafe
	}
	f, at := p.files[made.Source], spanOf(c.Node())
	w, ok := p.wrapping(c.Node())
	if !ok || len(f.comments(at)) > 0 {
		return nil, unsafe
	}
	passages := p.sightings.byMade[p.span(made)]
	if p.sightings.inTransfer[at] || slices.ContainsFunc(passages, func(through passage) bool { return !isIdle(through) }) {
		return nil, unsafe
	}
	// No one may get to call its other methods, such as a Close that keeps the stream open.
	if !p.isOnlyCopied(c, p.Info.TypeOf(w.inner), 0, func(as types.Type) bool { return p.isTransparent(w, as) }) {
		return nil, unsafe
	}

	r := &remedy{title: "drop " + passages[0].layer.Name, file: f, removes: []span{p.span(made)}}
	if r.edits = p.inline(c, w.inner); r.edits == nil {
		if contains[*ast.CompositeLit](w.inner) && kindOf(c) != edge.CallExpr_Args && !isInList(c.Parent()) {
			return nil, unsafe // it may need parentheses there
		}
		// Two edits leave the inner expression free for a fix of its own.
		r.edits = []edit{{span: span{at.pos, w.inner.Pos()}}, {span: span{w.inner.End(), at.end}}}
	}
	if deletions := p.deleteType(namedOf(w.typ), f, at); deletions != nil {
		r.edits, r.deletesType = append(r.edits, deletions...), true
	}
	return r, nil
}

// isIdle reports whether the analysis saw a layer do nothing, and have no purpose in hiding a method.
func isIdle(through passage) bool {
	layer := through.layer.Layer
	if layer == nil || through.InTransfer || through.OwnBuffer && layer.Mask {
		return false
	}
	if m := layer.Transfer; layer.Std || m == nil || m.Promoted {
		return layer.Std || layer.Use == stream.Forwards
	}
	return false
}

func (p *planner) wrapping(n ast.Node) (wrapping, bool) {
	switch p.callee(n) {
	case "io.NopCloser", "io/ioutil.NopCloser", "io.MultiReader", "io.MultiWriter":
		call, _ := p.asCall(n)
		if len(call.Args) != 1 || call.Ellipsis.IsValid() {
			return wrapping{}, false
		}
		return wrapping{inner: call.Args[0], typ: p.Info.TypeOf(call)}, true
	}
	if call, fn := p.asCall(n); fn != nil {
		return p.constructed(call, fn)
	}
	if address, ok := n.(*ast.UnaryExpr); ok {
		n = address.X
	}
	lit, ok := n.(*ast.CompositeLit)
	if !ok || lit.Type == nil {
		return wrapping{}, false
	}
	w := wrapping{typ: p.Info.TypeOf(lit)}
	fields, ok := w.typ.Underlying().(*types.Struct)
	if !ok {
		return w, false
	}
	for i, value := range lit.Elts {
		field := fields.Field(i).Origin()
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			field, value = p.object(pair.Key).(*types.Var), pair.Value
		}
		if p.constant(value) != nil && !p.mentions(value, func(obj types.Object) bool { _, ok := obj.(*types.Var); return ok }) {
			continue
		}
		if w.inner != nil {
			return w, false
		}
		w.inner, w.field = value, field
	}
	return w, w.inner != nil
}

// constructed reads a call of a function that is just: return &T{field: its one parameter}.
func (p *planner) constructed(call *ast.CallExpr, fn *types.Func) (wrapping, bool) {
	decl := p.syntaxOf(fn)
	sig := fn.Signature()
	if decl == nil || decl.Recv != nil || len(call.Args) != 1 || sig.Params().Len() != 1 || sig.Variadic() || onlyResult(decl) == nil {
		return wrapping{}, false
	}
	result := onlyResult(decl)
	if address, ok := result.(*ast.UnaryExpr); ok {
		result = address.X
	}
	lit, ok := result.(*ast.CompositeLit)
	if !ok || len(lit.Elts) != 1 {
		return wrapping{}, false
	}
	name, ok := fn.Pkg().Scope().Lookup(types.ExprString(lit.Type)).(*types.TypeName)
	if !ok {
		return wrapping{}, false
	}
	if fields, ok := name.Type().Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if value, param := types.ExprString(lit.Elts[0]), sig.Params().At(0).Name(); value == param || isPair(lit.Elts[0], field.Name(), param) {
				return wrapping{call.Args[0], name.Type(), field}, true
			}
		}
	}
	return wrapping{}, false
}

func isPair(e ast.Expr, key, value string) bool {
	pair, ok := e.(*ast.KeyValueExpr)
	return ok && types.ExprString(pair.Key) == key && types.ExprString(pair.Value) == value
}

// onlyResult returns the x of a function that is just: return x. Otherwise it returns nil.
func onlyResult(decl *ast.FuncDecl) ast.Expr {
	if decl != nil && decl.Body != nil && len(decl.Body.List) == 1 {
		if ret, ok := decl.Body.List[0].(*ast.ReturnStmt); ok && len(ret.Results) == 1 {
			return ret.Results[0]
		}
	}
	return nil
}

// isTransparent reports whether a wrapper and its inner stream are the same to one who has them as an interface.
func (p *planner) isTransparent(w wrapping, as types.Type) bool {
	methods, ok := as.Underlying().(*types.Interface)
	if !ok || !types.AssignableTo(p.Info.TypeOf(w.inner), as) {
		return false
	}
	for m := range methods.Methods() {
		if w.field == nil {
			return methods.NumMethods() == 1 && m.Name() != "Close"
		}
		switch fn, fields := promotion(w.typ, m.Name()); {
		case len(fields) > 0 && fields[0].Origin() == w.field:
		case fn == nil || len(fields) > 0 || !onlyForwards(p.syntaxOf(fn), w.field.Name()):
			return false
		}
	}
	return true
}

// syntaxOf returns the declaration of a function of any package, or nil.
func (p *planner) syntaxOf(fn *types.Func) *ast.FuncDecl {
	if fn.Pkg() == p.Types {
		if _, decl := p.declOf(fn); decl != nil && p.fileAt(decl.Pos()).isPortable() {
			return decl
		}
		return nil
	}
	// A summary does not tell whether a method changes an error, or returns early.
	name := p.Fset.PositionFor(fn.Pos(), false).Filename
	if p.foreign[name] == nil {
		p.foreign[name] = new(ast.File)
		fset := token.NewFileSet()
		if syntax, err := parser.ParseFile(fset, name, nil, parser.ParseComments|parser.SkipObjectResolution); err == nil {
			if (&file{File: syntax, tok: fset.File(syntax.FileStart)}).isPortable() {
				p.foreign[name] = syntax
			}
		}
	}
	want := fn.Name()
	if recv := fn.Signature().Recv(); recv != nil && namedOf(recv.Type()) != nil {
		want = namedOf(recv.Type()).Obj().Name() + "." + want
	}
	for _, decl := range p.foreign[name].Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok && funcName(decl) == want {
			return decl
		}
	}
	return nil
}

// onlyForwards reports whether a method M is just: return x.field.M(its parameters).
func onlyForwards(decl *ast.FuncDecl, field string) bool {
	if onlyResult(decl) == nil || len(decl.Recv.List[0].Names) != 1 {
		return false
	}
	want := &ast.CallExpr{Fun: ast.NewIdent(decl.Recv.List[0].Names[0].Name + "." + field + "." + decl.Name.Name)}
	for _, param := range decl.Type.Params.List {
		for _, name := range param.Names {
			want.Args = append(want.Args, name)
		}
	}
	return types.ExprString(onlyResult(decl)) == types.ExprString(want)
}

// inline returns the edits that turn v := wrap(inner) and its uses into uses of inner, or nil.
func (p *planner) inline(c cursor, inner ast.Expr) []edit {
	v, ok := p.definedBy(c)
	stmt, sole := p.soleStatement(c)
	from := p.localVar(inner)
	if !ok || !sole || hasExplicitType(c) || from == nil || !p.isStable(from) {
		return nil
	}
	edits := []edit{p.fileAt(v.Pos()).deletion(spanOf(stmt.Node()))}
	for _, use := range p.uses[v] {
		if p.lookup(from.Name(), use.Node().Pos()) != from || funcOf(use) != funcOf(c) {
			return nil
		}
		edits = append(edits, edit{spanOf(use.Node()), code(from.Name())})
	}
	return edits
}

// deleteType returns the edits that delete an unexported type and its methods, if they are all in f and used only at one place.
func (p *planner) deleteType(t *types.Named, f *file, only span) []edit {
	if t == nil || t.Obj().Parent() != p.Types.Scope() || t.Obj().Exported() || p.outsiders().mention(t.Obj().Name()) {
		return nil
	}
	decl := topOf(p.defs[t.Obj()]).Node().(*ast.GenDecl)
	withDoc := func(n ast.Node, doc *ast.CommentGroup) span {
		if doc != nil {
			return span{doc.Pos(), n.End()}
		}
		return spanOf(n)
	}
	spans := []span{withDoc(decl, decl.Doc)}
	for fn := range t.Origin().Methods() {
		_, method := p.declOf(fn)
		if method == nil || len(p.uses[fn]) > 0 {
			return nil
		}
		spans = append(spans, withDoc(method, method.Doc))
	}
	isInside := func(use cursor) bool {
		return only.holds(use.Node().Pos()) || slices.ContainsFunc(spans, func(s span) bool { return s.holds(use.Node().Pos()) })
	}
	if len(decl.Specs) > 1 || slices.ContainsFunc(p.uses[t.Obj()], func(use cursor) bool { return !isInside(use) }) {
		return nil
	}
	var edits []edit
	slices.SortFunc(spans, func(a, b span) int { return int(a.pos - b.pos) })
	for i, s := range spans {
		switch next := i + 1; {
		case p.fileAt(s.pos) != f:
			return nil
		case next < len(spans) && p.fileAt(spans[next].pos) == f && f.isBlank(span{s.end, spans[next].pos}):
			spans[next].pos = s.pos
		default:
			edits = append(edits, f.deletion(s))
		}
	}
	return edits
}
