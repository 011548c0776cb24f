package interp

import (
	"io/fs"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Constants are followed so that flags, network names and open modes pick the right branch.

// constants are the atoms that a machine has one of.
type constants struct {
	Zero     *Atom
	Anything *Atom // stands for each value that is not followed

	tooMany *Atom // for a choice that is past its bound
	tooLong *Atom // for a container that is
	small   *Atom // a number that is known only to be below [stream.SmallSize]

	callersNetwork *Atom // inside a listener that a caller out of sight has made
	unknownNetwork *Atom // inside one whose network the program picks in a way that a strict run cannot tell

	integers  map[int64]*Atom
	texts     map[string]*Atom
	functions map[ir.Ref]*Atom
	standard  map[ir.Ref]Value
}

var (
	optionsWhy  = bound.Reached("it can be more than %d different things, or lie at more than %d addresses", bound.Options, bound.Pointers)
	elementsWhy = bound.Reached("it lies among more than %d elements", bound.Elements)
)

func (c *constants) initConstants() {
	*c = constants{
		Zero:           &Atom{Kind: Zero},
		Anything:       &Atom{Provenance: Provenance{shared: true}},
		tooMany:        &Atom{Provenance: Provenance{shared: true, CutShort: true, Why: optionsWhy}},
		tooLong:        &Atom{Provenance: Provenance{shared: true, CutShort: true, Why: elementsWhy}},
		small:          &Atom{Kind: Integer, N: 1, Inexact: true},
		callersNetwork: &Atom{Provenance: Provenance{shared: true, final: true}},
		unknownNetwork: &Atom{Provenance: Provenance{shared: true, final: true}},
		integers:       map[int64]*Atom{}, texts: map[string]*Atom{}, functions: map[ir.Ref]*Atom{}, standard: map[ir.Ref]Value{},
	}
}

func (vs *Values) constant(c *ir.Const) Value {
	switch c.Kind {
	case ir.Bool, ir.Int:
		return vs.Integer(c.Int).Value()
	case ir.String:
		return vs.Text(c.Text).Value()
	case ir.Function:
		if vs.functions[c.Ref] == nil {
			vs.functions[c.Ref] = &Atom{Kind: Function, Closure: &Closure{Ref: c.Ref}}
		}
		return vs.functions[c.Ref].Value()
	}
	return vs.Zero.Value()
}

// Integer returns the atom of a number.
func (vs *Values) Integer(n int64) *Atom {
	if n == 0 {
		return vs.Zero
	}
	a := vs.integers[n]
	if a == nil {
		a = &Atom{Kind: Integer, N: n}
		vs.integers[n] = a
	}
	return a
}

// Text returns the atom of a string.
func (vs *Values) Text(s string) *Atom {
	if s == "" {
		return vs.Zero
	}
	a := vs.texts[s]
	if a == nil {
		a = &Atom{Kind: Text, Text: s}
		vs.texts[s] = a
	}
	return a
}

// Boolean returns the value that is true where c holds.
func (vs *Values) Boolean(c cond.Cond) Value {
	return vs.Choose(c, vs.Integer(1).Value(), vs.Zero.Value())
}

// IsConstant reports whether a is known exactly.
func (a *Atom) IsConstant() bool {
	isLiteral := a.Kind == Integer || a.Kind == Text
	return a.Kind == Zero || isLiteral && !a.Inexact
}

// IsSmall reports whether a is a length that is too small to matter.
func (a *Atom) IsSmall() bool { return a.Kind == Zero || a.Kind == Integer && a.N < stream.SmallSize }

// binary computes x op y, whose type has the range result. In the last round of a loop, which stands for
// all the later ones, blur is set, and no comparison takes a number for known.
func (vs *Values) binary(op ir.Operator, x, y Value, result ir.IntRange, blur bool) Value {
	if op.IsComparison() {
		return vs.Boolean(vs.compare(op, x, y, blur))
	}
	return vs.derived(x, func(a *Atom) Value {
		return vs.derived(y, func(b *Atom) Value { return vs.arithmetic(op, a, b, result) })
	})
}

// arithmetic returns a op b, or nil if that is not known exactly.
func (vs *Values) arithmetic(op ir.Operator, a, b *Atom, result ir.IntRange) Value {
	if op == ir.Add && a.Kind == Text { // "X-" + name is no Content-Length
		return (&Atom{Kind: Text, Text: a.Text, Inexact: true}).Value()
	}
	masksMode := op == ir.And && a.Kind == Info
	isFolderBit := b.Kind == Integer && b.N == int64(fs.ModeDir)
	if masksMode && isFolderBit && !vs.Strict { // info.Mode()&fs.ModeDir
		return vs.Choose(vs.isIrregularFile(a.Inner), b.Value(), vs.Zero.Value())
	}
	if a.IsConstant() && b.IsConstant() && b.Kind != Text {
		if n, exact := compute(op, a.N, b.N); exact && result.Holds(n) {
			return vs.Integer(n).Value()
		}
		return nil
	}
	// One operand alone may say something.
	if op == ir.And && (a == vs.Zero || b == vs.Zero) {
		return vs.Zero.Value()
	}
	if op == ir.Min && (a.IsSmall() || b.IsSmall()) {
		return vs.small.Value()
	}
	if product := vs.scaled(op, a, b); product != nil {
		return product.Value()
	}
	return nil
}

// compute returns x op y, and whether that is the mathematical result.
func compute(op ir.Operator, x, y int64) (n int64, exact bool) {
	switch op {
	case ir.Add:
		return x + y, (x+y > x) == (y > 0)
	case ir.Subtract:
		return x - y, (x-y < x) == (y > 0)
	case ir.Multiply:
		return x * y, y == 0 || y > 0 && x*y/y == x
	case ir.ShiftLeft:
		return x << max(y, 0), y >= 0 && x<<y>>y == x
	case ir.Or:
		return x | y, true
	case ir.And:
		return x & y, true
	case ir.AndNot:
		return x &^ y, true
	case ir.Min:
		return min(x, y), true
	}
	return 0, false
}

// convertInteger converts v to an integer type that it may not fit.
func (vs *Values) convertInteger(v Value, to ir.IntRange) Value {
	return vs.derived(v, func(a *Atom) Value {
		keeps := !vs.Strict // an ordinary run takes an unknown number to fit
		if a.IsConstant() {
			keeps = to.Holds(a.N)
		}
		if keeps {
			return a.Value()
		}
		return nil
	})
}

// number returns the integer that v is on every path, if there is one.
func (v Value) number() (n int64, ok bool) {
	if a := v.Only(); a != nil && a.IsConstant() {
		return a.N, true
	}
	return 0, false
}
