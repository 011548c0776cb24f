package misuse

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// A value is what a path knows of an expression.
type value struct {
	kind    kind
	n       int64  // of a number; of a failure, the errno that it wraps, if known
	name    string // of a symbol: two with the same name are equal
	target  place  // of an address
	tainted bool   // it depends on the supposed result
	shared  bool   // it was read from memory that a call could change
	fd      descriptor
}

type kind uint8

const (
	unknown    kind = iota
	symbol          // unknown, but the same each time round a loop
	number          // an integer, an errno, a boolean as 0 or 1, or nil as 0
	positive        // the supposed count
	failure         // an error that is neither nil nor a bare errno
	address         // of a variable
	moved           // an offset that the kernel has advanced
	movedTwice      // that offset plus the count
)

// A place holds a value. It is a local variable, a result of a call, or with no pos a path such as "c.left".
type place struct {
	pos  token.Pos
	path string
}

func resultOf(call *ast.CallExpr, i int) place { return place{call.Lparen, strconv.Itoa(i)} }

func truth(b bool) value {
	if b {
		return value{kind: number, n: 1}
	}
	return value{kind: number}
}

func (v value) is(n int64) bool { return v.kind == number && v.n == n }

// from marks v as depending on others.
func (v value) from(others ...value) value {
	for _, o := range others {
		v.tainted, v.shared = v.tainted || o.tainted, v.shared || o.shared
	}
	return v
}

// term returns the result of a pure operation that cannot be worked out.
func term(op string, args ...value) value {
	const maxName = 200 // ends the growth of x = x + x
	for _, a := range args {
		if a.kind != symbol && a.kind != number || a.tainted || len(op) > maxName {
			return value{}.from(args...)
		}
		op += fmt.Sprintf("(%s %d)", a.name, a.n)
	}
	return value{kind: symbol, name: op}.from(args...)
}

func (p *path) load(at place) value {
	if v, ok := p.memory[at]; ok {
		return v
	}
	if at.pos == token.NoPos {
		return value{kind: symbol, name: at.path, shared: true}
	}
	return value{kind: symbol, name: fmt.Sprintf("v%d;", at.pos)}
}

// place returns where e is stored, if that is known.
func (p *path) place(e ast.Expr) (place, bool) {
	part := func(whole ast.Expr, selector string) (place, bool) {
		v := p.eval(whole)
		if v.kind == address {
			v = p.load(v.target)
		}
		return place{path: v.name + selector}, v.kind == symbol
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if obj := p.object(e); isLocal(obj) {
			return place{pos: obj.Pos()}, true
		} else if obj != nil && obj.Pkg() != nil {
			return place{path: obj.Pkg().Path() + "." + obj.Name()}, true
		}
	case *ast.SelectorExpr:
		if p.Info.Selections[e] == nil {
			return p.place(e.Sel)
		}
		return part(e.X, "."+e.Sel.Name)
	case *ast.IndexExpr:
		if i := term("", p.eval(e.Index)); i.kind == symbol {
			return part(e.X, i.name)
		}
	case *ast.StarExpr:
		return pointee(p.eval(e.X))
	}
	return place{}, false
}

func pointee(pointer value) (place, bool) {
	if pointer.kind == address {
		return pointer.target, true
	}
	return place{path: pointer.name + "*"}, pointer.kind == symbol
}

func (p *path) evalAll(exprs []ast.Expr) (values []value) {
	for _, e := range exprs {
		values = append(values, p.eval(e))
	}
	return values
}

func (p *path) eval(e ast.Expr) value {
	e = p.strip(e)
	if n, ok := p.constant(e); ok || p.isZero(e) {
		return value{kind: number, n: n}
	}
	if c := p.Info.Types[e].Value; c != nil && c.Kind() == constant.Bool {
		return truth(constant.BoolVal(c))
	} else if c != nil {
		return term(c.ExactString())
	}
	if at, ok := p.place(e); ok {
		if obj, ok := p.object(e).(*types.Var); ok && !obj.IsField() && !isLocal(obj) && obj.Type().String() == "error" {
			return value{kind: failure} // a sentinel, such as io.EOF
		}
		return p.load(at)
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return p.binary(e.Op, p.eval(e.X), p.eval(e.Y))
	case *ast.UnaryExpr:
		at, isPlace := p.place(e.X)
		_, isNew := e.X.(*ast.CompositeLit)
		switch v := p.eval(e.X); {
		case e.Op == token.AND && isPlace:
			return value{kind: address, target: at}.from(v)
		case e.Op == token.AND && isNew:
			return value{kind: failure}.from(v) // all that matters is that it is not nil
		case e.Op == token.NOT:
			return p.binary(token.EQL, v, truth(false))
		}
	case *ast.CallExpr:
		if v, ok := p.memory[resultOf(e, 0)]; ok {
			return v
		}
		return p.evalCall(e, p.evalAll(p.operands(e)))
	}
	return p.mentioned(e)
}

// mentioned returns an unknown value that depends on all that n names.
func (p *path) mentioned(n ast.Node) (v value) {
	for n := range ast.Preorder(n) {
		switch n := n.(type) {
		case *ast.Ident:
			if obj := p.object(n); isLocal(obj) {
				v = v.from(p.memory[place{pos: obj.Pos()}])
			}
		case *ast.CallExpr:
			v = v.from(p.memory[resultOf(n, 0)])
		}
	}
	return v
}

func (p *path) evalCall(call *ast.CallExpr, args []value) value {
	errno := slices.IndexFunc(args, func(v value) bool { return v.tainted && v.n > 0 })
	switch name, role := p.builtin(call), p.role(call); {
	case name == "min" || name == "max" || name == "len" || role == known.Fd:
		return term(name, args...)
	case role == known.ErrorIs && len(args) == 2 && args[0].is(0):
		return truth(false)
	case role == known.ErrorIs && errno == 0 && args[len(args)-1].kind == number:
		args[0].kind = number
		return p.binary(token.EQL, args[0], args[len(args)-1])
	case (role == known.WrapError || role == known.NewError) && errno >= 0:
		return value{kind: failure, n: args[errno].n}.from(args...)
	case role == known.NewError:
		return value{kind: failure}.from(args...)
	case role == known.WrapError && len(args) == 2 && args[1].is(0) && types.Identical(p.Info.TypeOf(call.Args[0]), types.Typ[types.String]):
		return args[1]
	}
	return value{}.from(args...)
}

func (p *path) binary(op token.Token, a, b value) value {
	switch op {
	case token.LAND, token.LOR:
		decides := truth(op == token.LOR)
		switch {
		case a.is(decides.n):
			return a
		case a.kind == number || b.is(decides.n):
			return b.from(a)
		case b.kind == number:
			return a.from(b)
		}
	case token.ADD, token.SUB:
		switch {
		case b.is(0):
			return a
		case op == token.SUB:
		case a.is(0):
			return b
		case a.kind == moved && b.kind == positive || a.kind == positive && b.kind == moved:
			return value{kind: movedTwice, tainted: true}
		}
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		if sign, ok := compare(a, b); ok {
			isErrno := a.n > 0 && a.n == p.errno && a.tainted != b.tainted
			p.recognized = p.recognized || sign == 0 && isErrno
			return truth(constant.Compare(constant.MakeInt64(sign), op, constant.MakeInt64(0))).from(a, b)
		}
	}
	return term(op.String(), a, b)
}

// compare returns a number with the sign of a-b, if that is known. Errors are only equal or not.
func compare(a, b value) (int64, bool) {
	switch {
	case a.kind == number && b.kind == number:
		return int64(cmp.Compare(a.n, b.n)), true
	case a.kind == symbol && b.kind == symbol:
		return 0, a.name == b.name
	case b.kind == number:
		return 1, a.kind == positive && b.n <= 0 || a.kind == failure || a.kind == address
	case a.kind == number:
		sign, ok := compare(b, a)
		return -sign, ok
	}
	return 0, false
}
