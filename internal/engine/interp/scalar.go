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

	tooMany, tooLong, small *Atom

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
	return a.Kind == Zero || (a.Kind == Integer || a.Kind == Text) && !a.Inexact
}

// IsSmall reports whether a is a length that is too small to matter.
func (a *Atom) IsSmall() bool { return a.Kind == Zero || a.Kind == Integer && a.N < stream.SmallSize }

// Truth returns the condition under which v is true.
func (vs *Values) Truth(v Value) cond.Cond {
	return vs.Where(v, func(a *Atom) cond.Cond { return vs.Conds.Not(vs.equal(a, vs.Zero)) })
}

// equal returns the condition under which a equals b.
func (vs *Values) equal(a, b *Atom) cond.Cond {
	if a.IsConstant() {
		a, b = b, a
	}
	boxesUnknown := a.Kind == Box && a.Inner.IsUnknown() && a.Inner != vs.Anything
	if boxesUnknown && b == vs.Zero {
		if vs.Strict {
			return vs.answer(a, comparison{"==", b}) // in an interface, even a nil pointer is not nil
		}
		a = a.Inner // a pointer that is boxed only in case it meets a type parameter
	}
	switch set, tested := vs.isSet(a); {
	case tested && b == vs.Zero:
		return vs.Conds.Not(set)
	case !b.IsConstant():
		if a == b && a.Kind == Pointer {
			return cond.Always
		}
		return vs.answer(a, comparison{"==", b})
	case a.role == constructed:
		return cond.Never
	case a.IsUnknown() || a.Inexact:
		c := vs.Conds.Fresh()
		if !a.shared {
			c = vs.pick(a, b)
		}
		vs.noteEqual(a, b, c)
		return c
	}
	return cond.Certain(a == b)
}

type comparison struct {
	op    string
	other *Atom
}

// answer returns an unknown condition that is the same each time it is asked of a.
func (vs *Values) answer(a *Atom, question comparison) cond.Cond {
	if a.shared || question.other.shared {
		return vs.Conds.Fresh()
	}
	key := asked{a, question}
	c, ok := vs.answers[key]
	if !ok {
		c = vs.Conds.Fresh()
		vs.answers[key] = c
		if vs.Watcher != nil {
			vs.supposed = append(vs.supposed, func() { delete(vs.answers, key) })
		}
	}
	return c
}

type asked struct {
	of *Atom
	comparison
}

// binary computes x op y. With blur set, it takes no number for known.
func (vs *Values) binary(op string, x, y Value, result ir.IntRange, blur bool) Value {
	compare := func(test func(a, b *Atom) cond.Cond) cond.Cond {
		// To tie the answer to each case of a wide choice would make every later path costly.
		if x, y = vs.orAnything(x), vs.orAnything(y); len(x)*len(y) > bound.ComparedCases && (x.IsVague() || y.IsVague()) {
			return vs.Conds.Fresh()
		}
		return vs.Where(x, func(a *Atom) cond.Cond {
			return vs.Where(y, func(b *Atom) cond.Cond {
				if blur && (a.Kind == Integer || b.Kind == Integer) {
					return vs.Conds.Fresh()
				}
				return test(a, b)
			})
		})
	}
	switch op {
	case "==":
		return vs.Boolean(compare(vs.equal))
	case "!=":
		return vs.Boolean(vs.Conds.Not(compare(vs.equal)))
	case "<":
		return vs.Boolean(compare(vs.less))
	case ">=":
		return vs.Boolean(vs.Conds.Not(compare(vs.less)))
	case ">", "<=":
		greater := compare(func(a, b *Atom) cond.Cond { return vs.less(b, a) })
		if op == "<=" {
			greater = vs.Conds.Not(greater)
		}
		return vs.Boolean(greater)
	}
	return vs.derived(x, func(a *Atom) Value {
		return vs.derived(y, func(b *Atom) Value { return vs.arithmetic(op, a, b, result) })
	})
}

func (vs *Values) less(a, b *Atom) cond.Cond {
	if a.IsConstant() && b.IsConstant() && a.Kind != Text && b.Kind != Text {
		return cond.Certain(a.N < b.N)
	}
	switch set, tested := vs.isSet(b); {
	case a == vs.Zero && tested:
		return set
	case a == vs.Zero && b.role == readAhead:
		return vs.Conds.Not(vs.equal(b, a))
	case a.role == readAhead && b == vs.Integer(1):
		return vs.equal(a, vs.Zero)
	}
	c := vs.answer(a, comparison{"<", b})
	if a.role == fileSize && b.Kind == Integer && b.N <= stream.SmallSize {
		vs.SmallFile = vs.Conds.Or(vs.SmallFile, c)
	} else if b.role == fileSize && a.Kind == Integer && a.N <= stream.SmallSize {
		vs.SmallFile = vs.Conds.Or(vs.SmallFile, vs.Conds.Not(c))
	}
	return c
}

func (vs *Values) arithmetic(op string, a, b *Atom, result ir.IntRange) Value {
	if op == "+" && a.Kind == Text {
		return (&Atom{Kind: Text, Text: a.Text, Inexact: true}).Value()
	}
	if asksFolder := op == "&" && a.Kind == Info && b.Kind == Integer && b.N == int64(fs.ModeDir); asksFolder && !vs.Strict {
		return vs.Choose(vs.answer(a.Inner, comparison{irregular, vs.Zero}), b.Value(), vs.Zero.Value())
	}
	if !a.IsConstant() || !b.IsConstant() || b.Kind == Text {
		if op == "&" && (a == vs.Zero || b == vs.Zero) {
			return vs.Zero.Value()
		}
		if product := vs.scaled(op, a, b); product != nil {
			return product.Value()
		}
		if op == "min" && (a.IsSmall() || b.IsSmall()) {
			return vs.small.Value()
		}
		return nil
	}
	if n, exact := compute(op, a.N, b.N); exact && result.Holds(n) {
		return vs.Integer(n).Value()
	}
	return nil
}

// compute returns x op y, and whether that is the mathematical result.
func compute(op string, x, y int64) (n int64, exact bool) {
	switch op {
	case "+":
		return x + y, (x+y > x) == (y > 0)
	case "-":
		return x - y, (x-y < x) == (y > 0)
	case "*":
		return x * y, y == 0 || y > 0 && x*y/y == x
	case "<<":
		return x << max(y, 0), y >= 0 && x<<y>>y == x
	case "|":
		return x | y, true
	case "&":
		return x & y, true
	case "&^":
		return x &^ y, true
	case "min":
		return min(x, y), true
	}
	return 0, false
}

// narrow converts v to an integer type that it may not fit.
func (vs *Values) narrow(v Value, to ir.IntRange) Value {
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
