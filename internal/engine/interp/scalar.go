package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Constants are followed so that flags, network names and open modes pick the right branch.

// constants are the atoms that a machine has one of.
type constants struct {
	Zero     *Atom
	Anything *Atom // stands for each value that is not followed

	tooMany, tooLong, small, anyNetwork *Atom

	integers  map[int64]*Atom
	texts     map[string]*Atom
	functions map[ir.Ref]*Atom
	standard  map[ir.Ref]Value
}

var (
	optionsWhy  = PastBound("it can be more than %d different things, or lie at more than %d addresses", MaxOptions, maxPointers)
	elementsWhy = PastBound("it lies among more than %d elements", maxElements)
)

func (c *constants) initConstants() {
	*c = constants{
		Zero:       &Atom{Kind: Zero},
		Anything:   &Atom{Mystery: Mystery{shared: true}},
		tooMany:    &Atom{Mystery: Mystery{shared: true, CutShort: true, Why: optionsWhy}},
		tooLong:    &Atom{Mystery: Mystery{shared: true, CutShort: true, Why: elementsWhy}},
		small:      &Atom{Kind: Integer, N: 1, Inexact: true},
		anyNetwork: &Atom{Mystery: Mystery{shared: true, final: true}},
		integers:   map[int64]*Atom{}, texts: map[string]*Atom{}, functions: map[ir.Ref]*Atom{}, standard: map[ir.Ref]Value{},
	}
}

func (m *Machine) constant(c *ir.Const) Value {
	switch c.Kind {
	case ir.Bool, ir.Int:
		return m.Integer(c.Int).Value()
	case ir.String:
		return m.Text(c.Text).Value()
	case ir.Function:
		if m.functions[c.Ref] == nil {
			m.functions[c.Ref] = &Atom{Kind: Function, Closure: &Closure{Ref: c.Ref}}
		}
		return m.functions[c.Ref].Value()
	}
	return m.Zero.Value()
}

// Integer returns the atom of a number.
func (m *Machine) Integer(n int64) *Atom {
	if n == 0 {
		return m.Zero
	}
	a := m.integers[n]
	if a == nil {
		a = &Atom{Kind: Integer, N: n}
		m.integers[n] = a
	}
	return a
}

// Text returns the atom of a string.
func (m *Machine) Text(s string) *Atom {
	if s == "" {
		return m.Zero
	}
	a := m.texts[s]
	if a == nil {
		a = &Atom{Kind: Text, Text: s}
		m.texts[s] = a
	}
	return a
}

// Boolean returns the value that is true where c holds.
func (m *Machine) Boolean(c cond.Cond) Value {
	return m.Choose(c, m.Integer(1).Value(), m.Zero.Value())
}

// IsConstant reports whether a is known exactly.
func (a *Atom) IsConstant() bool {
	return a.Kind == Zero || (a.Kind == Integer || a.Kind == Text) && !a.Inexact
}

// IsSmall reports whether a is a length that is too small to matter.
func (a *Atom) IsSmall() bool { return a.Kind == Zero || a.Kind == Integer && a.N < stream.SmallSize }

// Truth returns the condition under which v is true.
func (m *Machine) Truth(v Value) cond.Cond {
	return m.Where(v, func(a *Atom) cond.Cond { return m.Conds.Not(m.equal(a, m.Zero)) })
}

// equal returns the condition under which a equals b.
func (m *Machine) equal(a, b *Atom) cond.Cond {
	if a.IsConstant() {
		a, b = b, a
	}
	if a.Kind == Box && b == m.Zero && a.Inner.IsUnknown() && a.Inner != m.Anything {
		if m.Strict {
			return m.answer(a, comparison{"==", b}) // in an interface, even a nil pointer is not nil
		}
		a = a.Inner // a pointer that is boxed only in case it meets a type parameter
	}
	switch {
	case !b.IsConstant():
		if a == b && a.Kind == Pointer {
			return cond.Always
		}
		return m.answer(a, comparison{"==", b})
	case a.role == constructed:
		return cond.Never
	case a.IsUnknown() || a.Inexact:
		c := m.Conds.Fresh()
		if !a.shared {
			c = m.pick(a, b)
		}
		m.noteEqual(a, b, c)
		return c
	}
	return cond.Certain(a == b)
}

type comparison struct {
	op    string
	other *Atom
}

// answer returns an unknown condition that is the same each time it is asked of a.
func (m *Machine) answer(a *Atom, question comparison) cond.Cond {
	if a.shared || question.other.shared {
		return m.Conds.Fresh()
	}
	key := asked{a, question}
	c, ok := m.answers[key]
	if !ok {
		c = m.Conds.Fresh()
		m.answers[key] = c
		if m.Watcher != nil {
			m.supposed = append(m.supposed, func() { delete(m.answers, key) })
		}
	}
	return c
}

type asked struct {
	of *Atom
	comparison
}

// binary computes x op y. With blur set, it takes no number for known.
func (m *Machine) binary(op string, x, y Value, result ir.IntRange, blur bool) Value {
	compare := func(test func(a, b *Atom) cond.Cond) cond.Cond {
		// To tie the answer to each case of a wide choice would make every later path costly.
		const maxCases = 2
		if x, y = m.orAnything(x), m.orAnything(y); len(x)*len(y) > maxCases && (x.IsVague() || y.IsVague()) {
			return m.Conds.Fresh()
		}
		return m.Where(x, func(a *Atom) cond.Cond {
			return m.Where(y, func(b *Atom) cond.Cond {
				if blur && (a.Kind == Integer || b.Kind == Integer) {
					return m.Conds.Fresh()
				}
				return test(a, b)
			})
		})
	}
	switch op {
	case "==":
		return m.Boolean(compare(m.equal))
	case "!=":
		return m.Boolean(m.Conds.Not(compare(m.equal)))
	case "<":
		return m.Boolean(compare(m.less))
	case ">=":
		return m.Boolean(m.Conds.Not(compare(m.less)))
	case ">", "<=":
		greater := compare(func(a, b *Atom) cond.Cond { return m.less(b, a) })
		if op == "<=" {
			greater = m.Conds.Not(greater)
		}
		return m.Boolean(greater)
	}
	return m.derived(x, func(a *Atom) Value {
		return m.derived(y, func(b *Atom) Value { return m.arithmetic(op, a, b, result) })
	})
}

func (m *Machine) less(a, b *Atom) cond.Cond {
	if a.IsConstant() && b.IsConstant() && a.Kind != Text && b.Kind != Text {
		return cond.Certain(a.N < b.N)
	}
	if a == m.Zero && b.role == readAhead {
		return m.Conds.Not(m.equal(b, a))
	}
	c := m.answer(a, comparison{"<", b})
	if a.role == fileSize && b.Kind == Integer && b.N <= stream.SmallSize {
		m.SmallFile = m.Conds.Or(m.SmallFile, c)
	} else if b.role == fileSize && a.Kind == Integer && a.N <= stream.SmallSize {
		m.SmallFile = m.Conds.Or(m.SmallFile, m.Conds.Not(c))
	}
	return c
}

func (m *Machine) arithmetic(op string, a, b *Atom, result ir.IntRange) Value {
	if op == "+" && a.Kind == Text {
		return (&Atom{Kind: Text, Text: a.Text, Inexact: true}).Value()
	}
	if !a.IsConstant() || !b.IsConstant() || b.Kind == Text {
		if op == "&" && (a == m.Zero || b == m.Zero) {
			return m.Zero.Value()
		}
		if op == "min" && (a.IsSmall() || b.IsSmall()) {
			return m.small.Value()
		}
		return nil
	}
	if n, exact := compute(op, a.N, b.N); exact && result.Holds(n) {
		return m.Integer(n).Value()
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
func (m *Machine) narrow(v Value, to ir.IntRange) Value {
	return m.derived(v, func(a *Atom) Value {
		if a.IsConstant() && to.Holds(a.N) || !a.IsConstant() && !m.Strict {
			return a.Value()
		}
		return nil
	})
}
