package survey

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/zcvet/zcvet/internal/engine/edit"
	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A body is a Read or Write that is fully understood: it passes its argument
// to one inner stream and returns what that returns. Besides, it may only add
// the count to counters, and do things that have no effect a second time.
type body struct {
	*Program
	side stream.Side
	decl *ast.FuncDecl // nil if the method is promoted

	pkg       *pkg
	self      code // the receiver's name
	receiver  code // and type
	inner     code
	innerType types.Type
	innerPath []types.Object // the fields on the way to it

	books           []code         // the statements that count, with any locking around them
	counters        []types.Object // the variables and fields that they add to
	synchronized    bool           // they are fit to be read from another goroutine
	shared          bool           // some lie outside the wrapper, where others may add to them
	locks           []types.Object
	counted         []span                // the statements that count, lock or latch
	parts           []types.Object        // the structs in the wrapper that hold them
	guarded         map[types.Object]bool // the flags that are tested before they are set
	flags           []types.Object        // that its latches set
	latches         bool
	countsOnSuccess bool // a call that fails is not counted

	files []*file // that the above is taken from

	buf, n, err types.Object // the argument, and the results of the inner call
	called      bool         // the statements so far include that call
	mayHaveLeft bool         // and a return on error
	held        int          // locks
}

// A frame is the Read or Write itself, or a helper that it calls.
type frame struct {
	self     types.Object
	selfCode code
	count    types.Object // a helper's parameter that gets the count
	depth    int
	deferred []ast.Stmt
}

// readBody reads the Read or Write of a type, and reports whether it is fully understood.
// byPointer says that no copy has a value of the type.
func (x *Program) readBody(name *types.TypeName, side stream.Side, byPointer bool) (*body, bool) {
	b := &body{Program: x, pkg: x.pkgOf(name), side: side, guarded: map[types.Object]bool{}}
	fn, fields := promotion(name.Type(), side.Basic())
	if fn == nil {
		return b, false
	}
	if len(fields) > 0 {
		return b, b.promoted(name.Type().(*types.Named), fields, byPointer)
	}
	f := b.begin(fn)
	return b, f != nil && b.declared(f)
}

// promoted describes a method that comes from an embedded field. Its receiver is like those of the type's other methods.
func (b *body) promoted(t *types.Named, fields []*types.Var, pointer bool) bool {
	self := string(unicode.ToLower([]rune(t.Obj().Name())[0]))
	for fn := range t.Methods() {
		recv := fn.Signature().Recv()
		if pointer = pointer && isPointer(recv.Type()); recv.Name() != "" {
			self = recv.Name()
		}
	}
	b.setSelf(self)
	var params []string
	for param := range t.TypeParams().TypeParams() {
		params = append(params, edit.Fresh(func(name string) bool { return name == "_" || slices.Contains(params, name) }, param.Obj().Name(), "T"))
	}
	if b.receiver = code(t.Obj().Name()); len(params) > 0 {
		b.receiver += code("[" + strings.Join(params, ", ") + "]")
	}
	if pointer {
		b.receiver = "*" + b.receiver
	}
	// A field that cannot be named, such as the conn in a *net.UnixConn, belongs to the stream beneath.
	if i := slices.IndexFunc(fields, func(f *types.Var) bool { return !f.Exported() && f.Pkg() != b.pkg.Package }); i > 0 {
		fields = fields[:i]
	}
	inner := b.self
	for _, field := range fields {
		b.innerPath = append(b.innerPath, field.Origin())
		if inner += code("." + field.Name()); !field.Exported() && field.Pkg() != b.pkg.Package {
			return false
		}
	}
	return b.setInner(inner, fields[len(fields)-1].Type(), pointer)
}

// maxDepth bounds how far calls and fields are followed.
const maxDepth = 4

func (b *body) setInner(inner code, t types.Type, addressable bool) bool {
	if b.inner, b.innerType = inner, t; hasMethod(t, b.side.Basic()) {
		return true
	}
	b.inner = "&" + inner
	return addressable
}

func (b *body) setSelf(name string) {
	if name == "_" {
		name = "x"
	}
	b.self = remedy.Local(name, "self")
}

// begin reads the signature of a declared Read or Write, and returns its frame or nil.
func (b *body) begin(fn *types.Func) *frame {
	_, b.decl = b.declOf(fn)
	f := b.enter(fn, 0)
	if f == nil || f.self.Name() == "" || f.self.Name() == "_" || fn.Signature().Params().Len() != 1 || fn.Signature().Results().Len() != 2 {
		return nil
	}
	b.setSelf(f.self.Name())
	b.buf, f.selfCode = fn.Signature().Params().At(0), b.self
	b.receiver = b.quote(f, b.decl.Recv.List[0].Type, nil)
	if results := fn.Signature().Results(); results.At(0).Name() != "" {
		b.n, b.err = results.At(0), results.At(1)
	}
	return f
}

func (b *body) declared(f *frame) bool {
	list := b.decl.Body.List
	if len(list) == 0 {
		return false
	}
	last, ok := list[len(list)-1].(*ast.ReturnStmt)
	if !ok || !b.statements(f, list[:len(list)-1]) {
		return false
	}
	if len(last.Results) == 1 {
		ok = b.forwards(f, last.Results[0])
	} else {
		ok = b.passesOn(last, b.mayHaveLeft)
	}
	b.mayHaveLeft = false
	return ok && b.leave(f) && b.held == 0
}

// enter returns a frame for one of the package's functions, or nil.
func (b *body) enter(fn *types.Func, depth int) *frame {
	_, decl := b.declOf(fn)
	if decl == nil || b.pkgOf(fn) != b.pkg || depth > maxDepth || !b.isEditable(b.fileAt(decl.Pos())) {
		return nil
	}
	b.files = append(b.files, b.fileAt(decl.Pos()))
	f := &frame{depth: depth}
	if recv := fn.Signature().Recv(); recv != nil {
		f.self = recv
	}
	return f
}

// leave runs what a frame has deferred.
func (b *body) leave(f *frame) bool {
	deferred := f.deferred
	f.deferred = nil
	return b.statements(f, deferred) && len(f.deferred) == 0
}

func (b *body) statements(f *frame, list []ast.Stmt) bool {
	return !slices.ContainsFunc(list, func(s ast.Stmt) bool { return !b.statement(f, s) })
}

func (b *body) statement(f *frame, s ast.Stmt) bool {
	if b.isLatch(f, s) {
		b.latches, b.counted = true, append(b.counted, spanOf(s))
		return true
	}
	switch s := s.(type) {
	case *ast.AssignStmt:
		if len(s.Lhs) == 2 && len(s.Rhs) == 1 {
			n, err := b.localVar(s.Lhs[0]), b.localVar(s.Lhs[1])
			if n == nil || err == nil || b.n != nil && (b.n != n || b.err != err) {
				return false
			}
			b.n, b.err = n, err
			return b.forwards(f, s.Rhs[0])
		}
		return (s.Tok == token.ADD_ASSIGN || s.Tok == token.SUB_ASSIGN) && b.count(f, s, s.Lhs[0], s.Rhs[0]) || b.longCount(f, s)
	case *ast.ExprStmt:
		return b.call(f, s)
	case *ast.DeferStmt:
		run := []ast.Stmt{&ast.ExprStmt{X: s.Call}}
		if lit, ok := s.Call.Fun.(*ast.FuncLit); ok {
			run = lit.Body.List
		}
		f.deferred = slices.Concat(run, f.deferred)
		return len(s.Call.Args) == 0
	case *ast.IfStmt:
		return s.Else == nil && (s.Init == nil || b.statement(f, s.Init)) && b.branch(f, s)
	}
	return false
}

// forwards reads the call to the inner stream.
func (b *body) forwards(f *frame, e ast.Expr) bool {
	call, fn := b.asCall(e)
	if fn == nil || fn.Name() != b.side.Basic() || len(call.Args) != 1 || b.object(call.Args[0]) != b.buf || b.called || b.held > 0 {
		return false
	}
	inner := b.receiverOf(call)
	if inner == nil {
		return false
	}
	path, conversion := b.unconvert(inner)
	if b.root(path) != f.self || conversion == nil && b.object(path) == f.self {
		return false
	}
	for n := range ast.Preorder(path) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			b.innerPath = append(b.innerPath, b.object(sel))
		}
	}
	b.called, b.shared = true, b.shared || contains[*ast.StarExpr](path)
	return b.setInner(b.quote(f, inner, nil), b.info.TypeOf(inner), isPointer(f.self.Type()))
}

// passesOn reports whether a return statement gives the inner call's results.
func (b *body) passesOn(ret *ast.ReturnStmt, errIsNil bool) bool {
	if !b.called || len(ret.Results) != 2 {
		return b.called && len(ret.Results) == 0
	}
	return b.object(ret.Results[0]) == b.n && (b.object(ret.Results[1]) == b.err || errIsNil && b.isNil(ret.Results[1]))
}

// branch reads a test of the inner call's results.
func (b *body) branch(f *frame, s *ast.IfStmt) bool {
	test, ok := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if !ok {
		return false
	}
	onError := b.called && b.object(test.X) == b.err && b.isNil(test.Y)
	before, deferred := len(b.counters), len(f.deferred)
	switch {
	case onError && test.Op == token.NEQ && len(s.Body.List) == 1:
		ret, ok := s.Body.List[0].(*ast.ReturnStmt)
		b.mayHaveLeft = true
		return ok && b.passesOn(ret, false)
	case onError && test.Op == token.EQL:
		ok = b.statements(f, s.Body.List)
		b.countsOnSuccess = b.countsOnSuccess || len(b.counters) > before
	default:
		called := b.called
		ok = b.isCount(f, test.X) && (test.Op == token.GTR || test.Op == token.NEQ) && b.isInt(test.Y, 0) &&
			b.statements(f, s.Body.List) && b.called == called
	}
	return ok && len(f.deferred) == deferred
}
