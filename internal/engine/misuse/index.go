package misuse

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// An index answers questions about a package's syntax. Each part is built when it is first needed.
type index struct {
	*Package
	named   map[string][]*ast.CallExpr // the calls, by the last word of what they call
	tree    func() *tree
	callers func() map[ast.Node][]*ast.CallExpr // by function
	spent   int                                 // steps, on all paths
	graphs  map[ast.Node]*graph                 // by function
}

// A tree leads from a node to its surroundings, and from an object to its syntax.
type tree struct {
	cursors map[ast.Node]inspector.Cursor
	idents  map[types.Object][]*ast.Ident // in source order, with the declaration
	decls   map[types.Object]ast.Node     // of the functions that can be followed
}

func newIndex(pkg *Package) *index {
	x := &index{Package: pkg, named: map[string][]*ast.CallExpr{}, graphs: map[ast.Node]*graph{}}
	for call := range pkg.allCalls {
		name := lastWord(call.Fun)
		x.named[name] = append(x.named[name], call)
	}
	x.tree = sync.OnceValue(func() *tree {
		t := &tree{map[ast.Node]inspector.Cursor{}, map[types.Object][]*ast.Ident{}, map[types.Object]ast.Node{}}
		for c := range inspector.New(pkg.Files).Root().Preorder() {
			t.cursors[c.Node()] = c
			switch n := c.Node().(type) {
			case *ast.Ident:
				obj := x.object(n)
				t.idents[obj] = append(t.idents[obj], n)
			case *ast.FuncDecl:
				if n.Body != nil && n.End()-n.Pos() <= maxFunction {
					t.decls[x.object(n.Name)] = n
				}
			}
		}
		delete(t.idents, nil)
		return t
	})
	x.callers = sync.OnceValue(func() map[ast.Node][]*ast.CallExpr {
		callers := map[ast.Node][]*ast.CallExpr{}
		for call := range pkg.allCalls {
			if fn := x.callee(call); fn != nil {
				callers[fn] = append(callers[fn], call)
			}
		}
		return callers
	})
	return x
}

// allCalls yields every call, but for those in huge declarations.
func (pkg *Package) allCalls(yield func(*ast.CallExpr) bool) {
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			if decl.End()-decl.Pos() <= maxFunction && has(decl, func(call *ast.CallExpr) bool { return !yield(call) }) {
				return
			}
		}
	}
}

func lastWord(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// calls returns the calls of anything that has one of the names.
func (x *index) calls(names ...string) (all []*ast.CallExpr) {
	for _, name := range names {
		all = append(all, x.named[name]...)
	}
	return all
}

// object returns the variable, field or function that e names, or nil.
func (x *index) object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return x.object(e.Sel)
	case *ast.Ident:
		if fn, ok := x.Info.ObjectOf(e).(*types.Func); ok {
			return fn.Origin()
		}
		return x.Info.ObjectOf(e)
	}
	return nil
}

func (x *index) cursor(n ast.Node) inspector.Cursor { return x.tree().cursors[n] }
func (x *index) parent(n ast.Node) ast.Node         { return x.cursor(n).Parent().Node() }

// enclosing returns the innermost function that holds n, or nil.
func (x *index) enclosing(n ast.Node) ast.Node {
	for c := range x.cursor(n).Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return c.Node()
	}
	return nil
}

// uses returns the identifiers that name obj, apart from its declaration.
func (x *index) uses(obj types.Object) []*ast.Ident {
	return slices.DeleteFunc(slices.Clone(x.tree().idents[obj]), func(id *ast.Ident) bool { return id.Pos() == obj.Pos() })
}

// method returns the call of a method on e, or nil.
func (x *index) method(e ast.Expr) *ast.CallExpr {
	if c := x.cursor(e); c.ParentEdgeKind() == edge.SelectorExpr_X && c.Parent().ParentEdgeKind() == edge.CallExpr_Fun {
		return c.Parent().Parent().Node().(*ast.CallExpr)
	}
	return nil
}

// result returns what a result of a call is assigned to, or nil.
func (x *index) result(call *ast.CallExpr, i int) ast.Expr {
	switch p := x.parent(call).(type) {
	case *ast.AssignStmt:
		if len(p.Rhs) == 1 && i < len(p.Lhs) {
			return p.Lhs[i]
		}
	case *ast.ValueSpec:
		if len(p.Values) == 1 && i < len(p.Names) {
			return p.Names[i]
		}
	}
	return nil
}

// library returns the package and name by which the tables know what e calls.
func (x *index) library(e ast.Expr) (pkg, name string) {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return "?", ""
	}
	fn, ok := typeutil.Callee(x.Info, call).(*types.Func)
	if !ok {
		return "?", ""
	}
	if name = fn.Name(); fn.Signature().Recv() != nil {
		_, recv := typeName(fn.Signature().Recv().Type())
		name = recv + "." + name
	}
	if fn.Pkg() == nil {
		return "errors", name // error.Error
	}
	return fn.Pkg().Path(), name
}

func (x *index) role(e ast.Expr) known.Role { return known.RoleOf(x.library(e)) }

func (x *index) model(e ast.Expr) known.Model {
	f, _ := known.Lookup(x.library(e))
	return f.Model
}

// isCopy reports whether e is io.Copy or its like, which take a destination and then a source.
func (x *index) isCopy(e ast.Expr) bool {
	m := x.model(e)
	return (m == known.Copy || m == known.CopyN || m == known.CopyBuffer) && len(e.(*ast.CallExpr).Args) >= 2
}

// typeName returns the package and name of a named type, or of a pointer to one.
func typeName(t types.Type) (pkg, name string) {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path(), named.Obj().Name()
	}
	return "", ""
}

func hasMethod(t types.Type, name string) bool { return types.NewMethodSet(t).Lookup(nil, name) != nil }

func isFile(t types.Type) bool {
	pkg, name := typeName(t)
	return pkg == "os" && name == "File"
}

// isSocket reports whether e is one of package net's connections, whatever interface it is asserted to.
func (x *index) isSocket(e ast.Expr) bool {
	inNet := func(e ast.Expr) bool {
		t := x.Info.TypeOf(e)
		if tuple, ok := t.(*types.Tuple); ok {
			t = tuple.At(0).Type()
		}
		pkg, _ := typeName(t)
		return pkg == "net"
	}
	return e != nil && (inNet(e) || x.comesFrom(e, inNet))
}

// builtin returns the name of the built-in function that a call calls, or "".
func (x *index) builtin(call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(x.Info, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

func (x *index) constant(e ast.Expr) (int64, bool) {
	if v := x.Info.Types[e].Value; v != nil {
		return constant.Int64Val(constant.ToInt(v))
	}
	return 0, false
}

func (x *index) isZero(e ast.Expr) bool {
	n, ok := x.constant(e)
	return ok && n == 0 || x.Info.Types[e].IsNil()
}

// receiver returns the receiver of a call of a method, or nil.
func (x *index) receiver(call *ast.CallExpr) ast.Expr {
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && x.Info.Selections[sel] != nil && x.Info.Selections[sel].Kind() == types.MethodVal {
		return sel.X
	}
	return nil
}

// operands returns the arguments of a call, after its receiver if it has one.
func (x *index) operands(call *ast.CallExpr) []ast.Expr {
	if recv := x.receiver(call); recv != nil {
		return slices.Concat([]ast.Expr{recv}, call.Args)
	}
	return call.Args
}

// callee returns the function of this package that a call runs, or nil. A method of RawConn runs its argument.
func (x *index) callee(call *ast.CallExpr) ast.Node {
	if x.isCallback(call) {
		return x.function(call.Args[0])
	}
	return x.function(call.Fun)
}

func (x *index) isCallback(call *ast.CallExpr) bool {
	role := x.role(call)
	return (role == known.Control || role == known.Poll) && len(call.Args) == 1
}

// function returns the declaration or literal that e stands for, or nil.
func (x *index) function(e ast.Expr) ast.Node {
	if _, ok := x.Info.TypeOf(e).(*types.Signature); !ok {
		return nil
	}
	all := x.origins(e)
	if len(all) != 1 {
		return nil
	}
	if lit, ok := all[0].(*ast.FuncLit); ok {
		return lit
	}
	return x.tree().decls[x.object(all[0])]
}

// signature returns the type and the body of a function.
func (x *index) signature(fn ast.Node) (*types.Signature, *ast.BlockStmt) {
	if lit, ok := fn.(*ast.FuncLit); ok {
		return x.Info.TypeOf(lit).(*types.Signature), lit.Body
	}
	decl := fn.(*ast.FuncDecl)
	return x.Info.Defs[decl.Name].Type().(*types.Signature), decl.Body
}

// parameters returns the variables of fn that a call's operands become, or nil if they do not pair up.
func (x *index) parameters(fn ast.Node, call *ast.CallExpr) []*types.Var {
	sig, _ := x.signature(fn)
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		params = slices.Insert(params, 0, sig.Recv())
	}
	if x.isCallback(call) || sig.Variadic() || len(params) != len(x.operands(call)) {
		return nil
	}
	return params
}

// has reports whether a call within n matches.
func has(n ast.Node, match func(*ast.CallExpr) bool) bool {
	for n := range ast.Preorder(n) {
		if call, ok := n.(*ast.CallExpr); ok && match(call) {
			return true
		}
	}
	return false
}

func within(inner, outer ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}
