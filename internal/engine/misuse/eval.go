package misuse

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// How a path works out the value of an expression. It does no more arithmetic than
// adding zero, since all that the checks ask is whether a value has changed.

func (p *path) evalAll(exprs []ast.Expr) (values []value) {
	for _, e := range exprs {
		values = append(values, p.eval(e))
	}
	return values
}

func (p *path) eval(e ast.Expr) value {
	e = p.Strip(e)
	if n, ok := p.Int(e); ok || p.IsNil(e) {
		return value{kind: number, n: n}
	}
	if c := p.Constant(e); c != nil {
		if c.Kind() == constant.Bool {
			return truth(constant.BoolVal(c))
		}
		return value{kind: symbolic, symbol: p.symbols.of(term{kind: constantTerm, text: c.ExactString()})}
	}
	if v, ok := p.Object(e).(*types.Var); ok && syntax.IsGlobal(v) && shape.IsError(v.Type()) {
		return value{kind: failure} // a sentinel, such as io.EOF
	}
	if at, ok := p.place(e); ok {
		return p.load(at)
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return p.binary(e.Op, p.eval(e.X), p.eval(e.Y))
	case *ast.UnaryExpr:
		at, isPlace := p.place(e.X)
		switch v := p.eval(e.X); {
		case e.Op == token.AND && isPlace:
			return value{kind: address, target: at}.from(v)
		case e.Op == token.AND && syntax.Is[*ast.CompositeLit](e.X):
			return value{kind: failure}.from(v) // all that matters of &os.PathError{…} is that it is not nil
		case e.Op == token.NOT:
			return p.binary(token.EQL, v, truth(false))
		}
	case *ast.CallExpr:
		if v, ok := p.memory[resultOf(e, 0)]; ok {
			return v // the path has been through the callee
		}
		return p.evalCall(e, p.evalAll(p.Operands(e)))
	}
	return p.mentioned(e)
}

// mentioned returns an unknown value that depends on all that n names.
func (p *path) mentioned(n ast.Node) (v value) {
	for n := range ast.Preorder(n) {
		switch n := n.(type) {
		case *ast.Ident:
			if local := p.LocalVar(n); local != nil {
				v = v.from(p.memory[p.variable(local)])
			}
		case *ast.CallExpr:
			v = v.from(p.memory[resultOf(n, 0)])
		}
	}
	return v
}

// evalCall returns the result of a call that the path has not entered.
func (p *path) evalCall(call *ast.CallExpr, args []value) value {
	role := p.Role(call)
	if role == known.Fd || slices.Contains([]string{"len", "min", "max"}, p.BuiltIn(call)) {
		return p.apply(term{kind: callTerm, object: p.Object(call.Fun)}, args...)
	}
	errno := slices.IndexFunc(args, func(v value) bool { return v.tainted && v.n > 0 })
	switch role {
	case known.ErrorIs:
		err, target := args[0], args[len(args)-1]
		if len(args) == 2 && err.is(0) {
			return truth(false)
		}
		if errno == 0 && target.kind == number {
			err.kind = number // errors.Is sees through what wraps the errno
			return p.binary(token.EQL, err, target)
		}
	case known.NewError, known.WrapError:
		switch {
		case errno >= 0:
			return value{kind: failure, n: args[errno].n}.from(args...)
		case role == known.NewError:
			return value{kind: failure}.from(args...)
		case len(args) == 2 && args[1].is(0) && syntax.IsBasic(p.Info.TypeOf(call.Args[0]), types.IsString):
			return args[1] // os.NewSyscallError("splice", nil) is nil
		}
	}
	return value{}.from(args...)
}

func (p *path) binary(op token.Token, a, b value) value {
	switch op {
	case token.LAND, token.LOR:
		decisive := truth(op == token.LOR).n
		switch {
		case a.is(decisive):
			return a
		case a.kind == number || b.is(decisive):
			return b.from(a)
		case b.kind == number:
			return a.from(b)
		}
	case token.SUB:
		if b.is(0) {
			return a
		}
	case token.ADD:
		switch {
		case b.is(0):
			return a
		case a.is(0):
			return b
		case a.kind == moved && b.kind == positive, a.kind == positive && b.kind == moved:
			return value{kind: movedTwice, tainted: true}
		}
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		if sign, ok := compare(a, b); ok {
			// As in err == unix.EAGAIN, where only one side is the supposed result.
			isErrno := a.n > 0 && a.n == p.errno && a.tainted != b.tainted
			p.recognized = p.recognized || sign == 0 && isErrno
			return truth(constant.Compare(constant.MakeInt64(sign), op, constant.MakeInt64(0))).from(a, b)
		}
	}
	return p.apply(term{kind: operatorTerm, op: op}, a, b)
}

// apply returns the result of a pure operation that cannot be worked out. It is symbolic if the operands are steady.
func (p *path) apply(operation term, operands ...value) value {
	var result symbol
	for _, v := range operands {
		operation.x, operation.y = result, p.symbolOf(v)
		if operation.y == 0 {
			return value{}.from(operands...)
		}
		result = p.symbols.of(operation)
	}
	return value{kind: symbolic, symbol: result}.from(operands...)
}

// symbolOf returns the symbol of a value that is the same each time round a loop, or else zero.
func (p *path) symbolOf(v value) symbol {
	switch {
	case v.tainted:
		return 0
	case v.kind == number:
		return p.symbols.of(term{kind: constantTerm, number: v.n})
	}
	return v.symbol
}

// variable returns the place of a variable.
func (p *path) variable(v types.Object) place {
	initial := p.symbols.of(term{kind: variableTerm, object: v})
	if syntax.IsLocal(v) {
		return place{pos: v.Pos(), cell: initial}
	}
	return place{cell: initial}
}

func (p *path) load(at place) value {
	if v, ok := p.memory[at]; ok {
		return v
	}
	return value{kind: symbolic, symbol: at.cell, shared: !at.pos.IsValid()}
}

// place returns where e is stored, if that is known.
func (p *path) place(e ast.Expr) (place, bool) {
	partOf := func(whole ast.Expr, part term) (place, bool) {
		v := p.eval(whole)
		if v.kind == address {
			v = p.load(v.target) // a selector follows a pointer by itself
		}
		part.x = v.symbol
		return place{cell: p.symbols.of(part)}, v.kind == symbolic
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if obj := p.Object(e); obj != nil && obj.Pkg() != nil {
			return p.variable(obj), true
		}
	case *ast.SelectorExpr:
		if p.Info.Selections[e] == nil { // a variable of another package
			return p.place(e.Sel)
		}
		return partOf(e.X, term{kind: fieldTerm, object: p.Object(e)})
	case *ast.IndexExpr:
		if i := p.symbolOf(p.eval(e.Index)); i != 0 {
			return partOf(e.X, term{kind: elementTerm, y: i})
		}
	case *ast.StarExpr:
		return p.pointee(p.eval(e.X))
	}
	return place{}, false
}

// pointee returns the place that a pointer leads to, if that is known.
func (p *path) pointee(pointer value) (place, bool) {
	if pointer.kind == address {
		return pointer.target, true
	}
	return place{cell: p.symbols.of(term{kind: pointeeTerm, x: pointer.symbol})}, pointer.kind == symbolic
}
