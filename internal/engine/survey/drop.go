package survey

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A wrapping is an expression that puts a wrapper on a stream.
type wrapping struct {
	inner ast.Expr
	typ   types.Type
	field *types.Var // that holds inner; nil for a function of package io
}

// Drop implements [remedy.Source]. It replaces a wrapper that does nothing by what it wraps.
func (x *Program) Drop(made stream.Site, name string) (*remedy.Remedy, *remedy.Refusal) {
	c, f, no := x.open(made)
	if no != nil {
		return nil, no
	}
	at := spanOf(c.Node())
	w, ok := x.wrapping(c.Node())
	// No one may get to call its other methods, such as a Close that keeps the stream open.
	if !ok || !x.isOnlyCopied(c, x.info.TypeOf(w.inner), 0, func(as types.Type) bool { return x.isTransparent(w, as) }) {
		return nil, remedy.InUse.Of(name)
	}

	r := &remedy.Remedy{Title: "drop " + name, File: f.Tok.Name(), Removes: []span{at}, Unwraps: true}
	if x.isSecondTry(c, w.inner) {
		r.Risks = remedy.OnPurpose
	}
	if r.Edits = x.inline(c, w.inner); r.Edits == nil || len(f.comments(at)) > 0 {
		if contains[*ast.CompositeLit](w.inner) && kindOf(c) != edge.CallExpr_Args && !isInList(c.Parent()) {
			return nil, remedy.InUse.Of(name) // it may need parentheses there
		}
		// Two edits leave the inner expression free for a fix of its own.
		r.Edits = []remedy.Edit{put(between(at.Pos, w.inner.Pos()), ""), put(between(w.inner.End(), at.End), "")}
		r.Edits = append(r.Edits, f.rescueComments(c, r.Edits)...)
	}
	if deletions := x.deleteType(namedOf(w.typ), f, at); deletions != nil {
		r.Edits, r.DeletesType = append(r.Edits, deletions...), true
	}
	return r, nil
}

// isSecondTry reports whether a wrapper is put on under a test, after a copy of the bare stream, which the kernel may have refused.
func (x *Program) isSecondTry(c cursor, inner ast.Expr) bool {
	stmt, _ := statementOf(c)
	for call := range funcOf(c).Preorder((*ast.CallExpr)(nil)) {
		copy := call.Node().(*ast.CallExpr)
		if copy.End() < c.Node().Pos() && strings.HasPrefix(x.callee(copy), "io.Copy") && stmt.Parent().Parent() != funcOf(c) &&
			slices.ContainsFunc(copy.Args, func(arg ast.Expr) bool { return x.root(arg) != nil && x.root(arg) == x.root(inner) }) {
			return true
		}
	}
	return false
}

// rescueComments returns the edit, if any, that puts the comments which some edits would lose above the statement of c.
func (f *file) rescueComments(c cursor, edits []remedy.Edit) []remedy.Edit {
	stmt, ok := statementOf(c)
	if !ok {
		stmt = topOf(c)
	}
	var kept, lost code
	for _, e := range edits {
		kept += e.Code
	}
	indent, alone := f.Indent(stmt.Node().Pos())
	if !alone {
		indent = ""
	}
	for _, e := range edits {
		for _, comment := range f.comments(e.Span) {
			if !strings.Contains(string(kept), comment.Text) {
				lost += code(comment.Text + "\n" + indent)
			}
		}
	}
	if lost == "" {
		return nil
	}
	return []remedy.Edit{put(between(stmt.Node().Pos(), stmt.Node().Pos()), lost)}
}

func (x *Program) wrapping(n ast.Node) (wrapping, bool) {
	switch x.callee(n) {
	case "io.NopCloser", "io/ioutil.NopCloser", "io.MultiReader", "io.MultiWriter":
		call, _ := x.asCall(n)
		if len(call.Args) != 1 || call.Ellipsis.IsValid() {
			return wrapping{}, false
		}
		return wrapping{inner: call.Args[0], typ: x.info.TypeOf(call)}, true
	}
	if call, fn := x.asCall(n); fn != nil {
		return x.constructed(call, fn)
	}
	if address, ok := n.(*ast.UnaryExpr); ok {
		n = address.X
	}
	lit, ok := n.(*ast.CompositeLit)
	if !ok || lit.Type == nil {
		return wrapping{}, false
	}
	w := wrapping{typ: x.info.TypeOf(lit)}
	fields, ok := w.typ.Underlying().(*types.Struct)
	if !ok {
		return w, false
	}
	for i, value := range lit.Elts {
		field := fields.Field(i).Origin()
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			field, value = x.object(pair.Key).(*types.Var), pair.Value
		}
		if x.constant(value) != nil && !x.mentions(value, func(obj types.Object) bool { _, ok := obj.(*types.Var); return ok }) {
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
func (x *Program) constructed(call *ast.CallExpr, fn *types.Func) (wrapping, bool) {
	decl := x.syntaxOf(fn)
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
func (x *Program) isTransparent(w wrapping, as types.Type) bool {
	methods, ok := as.Underlying().(*types.Interface)
	if !ok || !types.AssignableTo(x.info.TypeOf(w.inner), as) {
		return false
	}
	for m := range methods.Methods() {
		if w.field == nil {
			return methods.NumMethods() == 1 && m.Name() != "Close"
		}
		switch fn, fields := promotion(w.typ, m.Name()); {
		case len(fields) > 0 && fields[0].Origin() == w.field:
		case fn == nil || len(fields) > 0 || !onlyForwards(x.syntaxOf(fn), w.field.Name()):
			return false
		}
	}
	return true
}

// syntaxOf returns the declaration of a function of any package, or nil.
func (x *Program) syntaxOf(fn *types.Func) *ast.FuncDecl {
	if x.pkgOf(fn) != nil {
		if _, decl := x.declOf(fn); decl != nil && x.fileAt(decl.Pos()).isPortable() {
			return decl
		}
		return nil
	}
	// A summary does not tell whether a method changes an error, or returns early.
	name := x.in.Fset.PositionFor(fn.Pos(), false).Filename
	if x.foreign[name] == nil {
		x.foreign[name] = new(ast.File)
		if syntax, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution); err == nil {
			if isPortable(syntax, name) {
				x.foreign[name] = syntax
			}
		}
	}
	want := fn.Name()
	if recv := fn.Signature().Recv(); recv != nil && namedOf(recv.Type()) != nil {
		want = namedOf(recv.Type()).Obj().Name() + "." + want
	}
	for _, decl := range x.foreign[name].Decls {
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
func (x *Program) inline(c cursor, inner ast.Expr) []remedy.Edit {
	v, ok := x.definedBy(c)
	stmt, sole := x.soleStatement(c)
	from := x.localVar(inner)
	if !ok || !sole || hasExplicitType(c) || from == nil || !x.isStable(from) {
		return nil
	}
	edits := []remedy.Edit{x.fileAt(v.Pos()).Deletion(spanOf(stmt.Node()))}
	for _, use := range x.uses[v] {
		if x.lookup(from.Name(), use.Node().Pos()) != from || funcOf(use) != funcOf(c) {
			return nil
		}
		edits = append(edits, put(spanOf(use.Node()), code(from.Name())))
	}
	return edits
}

// deleteType returns the edits that delete an unexported type and its methods, if they are all in f and used only at one place.
func (x *Program) deleteType(t *types.Named, f *file, only span) []remedy.Edit {
	if t == nil || t.Obj().Parent() != f.pkg.Scope() || t.Obj().Exported() || f.pkg.outsiders().mention(t.Obj().Name()) {
		return nil
	}
	decl := topOf(x.defs[t.Obj()]).Node().(*ast.GenDecl)
	withDoc := func(n ast.Node, doc *ast.CommentGroup) span {
		if doc != nil {
			return between(doc.Pos(), n.End())
		}
		return spanOf(n)
	}
	spans := []span{withDoc(decl, decl.Doc)}
	for fn := range t.Origin().Methods() {
		_, method := x.declOf(fn)
		if method == nil || len(x.uses[fn]) > 0 {
			return nil
		}
		spans = append(spans, withDoc(method, method.Doc))
	}
	isInside := func(use cursor) bool {
		return only.Holds(use.Node().Pos()) || slices.ContainsFunc(spans, func(s span) bool { return s.Holds(use.Node().Pos()) })
	}
	if len(decl.Specs) > 1 || slices.ContainsFunc(x.uses[t.Obj()], func(use cursor) bool { return !isInside(use) }) {
		return nil
	}
	var edits []remedy.Edit
	slices.SortFunc(spans, func(a, b span) int { return int(a.Pos - b.Pos) })
	for i, s := range spans {
		switch next := i + 1; {
		case x.fileAt(s.Pos) != f:
			return nil
		case next < len(spans) && x.fileAt(spans[next].Pos) == f && f.IsBlank(between(s.End, spans[next].Pos)):
			spans[next].Pos = s.Pos
		default:
			edits = append(edits, f.Deletion(s))
		}
	}
	return edits
}
