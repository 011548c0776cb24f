package flow

import (
	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// Constants are followed so that flags, network names and open modes pick the right branch.

func (m *machine) integer(n int64) *atom {
	if n == 0 {
		return m.zero
	}
	a := m.integers[n]
	if a == nil {
		a = &atom{kind: integer, n: n}
		m.integers[n] = a
	}
	return a
}

func (m *machine) text(s string) *atom {
	if s == "" {
		return m.zero
	}
	a := m.texts[s]
	if a == nil {
		a = &atom{kind: text, text: s}
		m.texts[s] = a
	}
	return a
}

func (r *run) boolean(c cond.Cond) value {
	return r.choose(c, r.integer(1).value(), r.zero.value())
}

// isConstant reports whether a is known exactly.
func (a *atom) isConstant() bool {
	return a.kind == zero || (a.kind == integer || a.kind == text) && !a.flag
}

// isSmall reports whether a is a length that is too small to matter.
func (a *atom) isSmall() bool { return a.kind == zero || a.kind == integer && a.n < stream.SmallSize }

// truth returns the condition under which v is true.
func (r *run) truth(v value) cond.Cond {
	return r.where(v, func(a *atom) cond.Cond { return r.conds.Not(r.equal(a, r.zero)) })
}

// equal returns the condition under which a equals b.
func (r *run) equal(a, b *atom) cond.Cond {
	if a.isConstant() {
		a, b = b, a
	}
	if a.kind == box && b == r.zero && a.inner.isUnknown() && a.inner != r.anything {
		a = a.inner // a pointer that is boxed only in case it meets a type parameter
	}
	switch {
	case !b.isConstant():
		if a == b && a.kind == pointer {
			return cond.Always
		}
		return r.answer(a, comparison{"==", b})
	case a.isUnknown() || a.flag:
		if a.shared() {
			return r.conds.Fresh()
		}
		return r.pick(a.selector(), b)
	}
	return certain(a == b)
}

type comparison struct {
	op    string
	other *atom
}

// answer returns an unknown condition that is the same each time it is asked of a.
func (r *run) answer(a *atom, question comparison) cond.Cond {
	if a.shared() || question.other.shared() {
		return r.conds.Fresh()
	}
	key := asked{a, question}
	c, ok := r.answers[key]
	if !ok {
		c = r.conds.Fresh()
		r.answers[key] = c
	}
	return c
}

type asked struct {
	of *atom
	comparison
}

// shared reports whether a stands for many different unknown values.
func (a *atom) shared() bool { return a.kind == unknown && a.flag }

func (a *atom) selector() *selector {
	if a.facts == nil {
		a.facts = new(selector)
	}
	return a.facts
}

// binary computes x op y. With blur set, it takes no number for known.
func (r *run) binary(op string, x, y value, blur bool) value {
	compare := func(test func(a, b *atom) cond.Cond) cond.Cond {
		// To tie the answer to each case of a wide choice would make every later path costly.
		const maxCases = 2
		if x, y = r.resolve(x), r.resolve(y); len(x)*len(y) > maxCases && (x.isVague() || y.isVague()) {
			return r.conds.Fresh()
		}
		return r.where(x, func(a *atom) cond.Cond {
			return r.where(y, func(b *atom) cond.Cond {
				if blur && (a.kind == integer || b.kind == integer) {
					return r.conds.Fresh()
				}
				return test(a, b)
			})
		})
	}
	switch op {
	case "==":
		return r.boolean(compare(r.equal))
	case "!=":
		return r.boolean(r.conds.Not(compare(r.equal)))
	case "<":
		return r.boolean(compare(r.less))
	case ">=":
		return r.boolean(r.conds.Not(compare(r.less)))
	case ">", "<=":
		greater := compare(func(a, b *atom) cond.Cond { return r.less(b, a) })
		if op == "<=" {
			greater = r.conds.Not(greater)
		}
		return r.boolean(greater)
	}
	return r.derived(x, func(a *atom) value {
		return r.derived(y, func(b *atom) value { return r.arithmetic(op, a, b) })
	})
}

func (r *run) less(a, b *atom) cond.Cond {
	if a.isConstant() && b.isConstant() && a.kind != text && b.kind != text {
		return certain(a.n < b.n)
	}
	c := r.answer(a, comparison{"<", b})
	if a.text == fileSize && b.kind == integer && b.n <= stream.SmallSize {
		r.smallFile = r.conds.Or(r.smallFile, c)
	} else if b.text == fileSize && a.kind == integer && a.n <= stream.SmallSize {
		r.smallFile = r.conds.Or(r.smallFile, r.conds.Not(c))
	}
	return c
}

// fileSize marks the unknown that is the size of a file.
const fileSize = "it is the size of a file"

func (r *run) arithmetic(op string, a, b *atom) value {
	if op == "+" && a.kind == text {
		return (&atom{kind: text, text: a.text, flag: true}).value()
	}
	if !a.isConstant() || !b.isConstant() || b.kind == text {
		if op == "min" && (a.isSmall() || b.isSmall()) {
			return r.small.value()
		}
		return nil
	}
	x, y := a.n, b.n
	switch op {
	case "+":
		x += y
	case "-":
		x -= y
	case "*":
		x *= y
	case "|":
		x |= y
	case "&":
		x &= y
	case "&^":
		x &^= y
	case "<<":
		x <<= uint64(y)
	case "min":
		x = min(x, y)
	default:
		return nil
	}
	return r.integer(x).value()
}
