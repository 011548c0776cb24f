package misuse

import (
	"cmp"
	"go/ast"
	"go/token"
)

// A value is what a path knows of an expression.
type value struct {
	kind    kind
	n       int64  // of a number; of a failure, the errno that it wraps, if that is known
	symbol  symbol // of a symbolic value
	target  place  // of an address
	tainted bool   // it depends on the supposed result
	shared  bool   // it was read from memory that a call could change
	fd      descriptor
}

type kind uint8

const (
	unknown    kind = iota
	symbolic        // see [symbol]
	number          // an integer, an errno, a boolean as 0 or 1, or nil as 0
	positive        // the supposed count
	failure         // an error that is neither nil nor a bare errno
	address         // of a variable
	moved           // an offset that the kernel has advanced
	movedTwice      // that offset plus the count
)

// A place holds a value. It is a local variable, a result of a call, or a cell of shared memory such as c.left.
type place struct {
	pos    token.Pos // of the variable's declaration, or of the call's parenthesis
	result int       // of a call: which one, from 1
	cell   symbol    // what the cell holds until the path sets it
}

func resultOf(call *ast.CallExpr, i int) place { return place{pos: call.Lparen, result: i + 1} }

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

// compare returns a number with the sign of a-b, if that is known. Errors are only equal or not.
func compare(a, b value) (sign int64, ok bool) {
	switch {
	case a.kind == number && b.kind == number:
		return int64(cmp.Compare(a.n, b.n)), true
	case a.kind == symbolic && b.kind == symbolic:
		return 0, a.symbol == b.symbol
	case a.kind == number:
		sign, ok := compare(b, a)
		return -sign, ok
	case b.kind != number:
		return 0, false
	case a.kind == positive:
		return 1, b.n <= 0
	}
	return 1, a.kind == failure || a.kind == address // which are neither nil nor an errno
}
