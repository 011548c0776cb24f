package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A test of an unknown value gets a variable of its own. The same test gets the same one, so that in
//
//	if mode == "count" { r = &counter{r} }
//	if mode != "count" { io.Copy(conn, r) }
//
// the counter does not reach the copy.

// A question is a test of an atom that the run cannot answer.
type question struct {
	kind      questionKind
	of, other *Atom  // other is Zero if there is just one
	typeID    string // for hasType
}

type questionKind uint8

const (
	equals questionKind = iota
	isLess
	hasType
	isIrregular // the file is a folder or a device
)

// answer returns an unknown condition that is the same each time that q is asked.
func (vs *Values) answer(q question) cond.Cond {
	if q.of.shared || q.other.shared {
		return vs.Conds.Fresh()
	}
	c, ok := vs.answers[q]
	if !ok {
		c = vs.Conds.Fresh()
		vs.answers[q] = c
		if vs.Watcher != nil {
			vs.supposed = append(vs.supposed, func() { delete(vs.answers, q) })
		}
	}
	return c
}

// A selector gives mutually exclusive conditions, one for each key.
type selector struct {
	keys  []any
	conds []cond.Cond
	taken cond.Cond
}

// find returns the condition of a key that has been picked. s may be nil.
func (s *selector) find(key any) (cond.Cond, bool) {
	if s == nil || !slices.Contains(s.keys, key) {
		return cond.Never, false
	}
	return s.conds[slices.Index(s.keys, key)], true
}

// pick returns the condition under which an unknown atom is the case that key stands for. It is
// the same each time, and excludes that of any other key: no network is both "tcp" and "unix".
func (vs *Values) pick(a *Atom, key any) cond.Cond {
	if a.cases == nil {
		a.cases = new(selector)
	}
	s := a.cases
	if c, ok := s.find(key); ok {
		return c
	}
	if len(s.keys) >= bound.Options {
		return vs.Conds.Fresh() // a long switch would be quadratic
	}
	c := vs.Conds.AndNot(vs.Conds.Fresh(), s.taken)
	keepAside(vs, s)
	s.keys, s.conds, s.taken = append(s.keys, key), append(s.conds, c), vs.Conds.Or(s.taken, c)
	return c
}

// Truth returns the condition under which v is true.
func (vs *Values) Truth(v Value) cond.Cond {
	return vs.Where(v, func(a *Atom) cond.Cond { return vs.Conds.Not(vs.equal(a, vs.Zero)) })
}

// compare returns the condition under which x op y holds. See [Values.binary] for blur.
func (vs *Values) compare(op ir.Operator, x, y Value, blur bool) cond.Cond {
	holds := func(test func(a, b *Atom) cond.Cond) cond.Cond {
		x, y := vs.orAnything(x), vs.orAnything(y)
		// To tie the answer to each case of a wide choice would make every later path costly.
		if len(x)*len(y) > bound.ComparedCases && (x.IsVague() || y.IsVague()) {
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
	greater := func(a, b *Atom) cond.Cond { return vs.less(b, a) }
	switch op {
	case ir.Equal:
		return holds(vs.equal)
	case ir.NotEqual:
		return vs.Conds.Not(holds(vs.equal))
	case ir.Less:
		return holds(vs.less)
	case ir.GreaterOrEqual:
		return vs.Conds.Not(holds(vs.less))
	case ir.Greater:
		return holds(greater)
	}
	return vs.Conds.Not(holds(greater))
}

// equal returns the condition under which a equals b.
func (vs *Values) equal(a, b *Atom) cond.Cond {
	if a.IsConstant() {
		a, b = b, a
	}
	boxesUnknown := a.Kind == Box && a.Inner.IsUnknown() && a.Inner != vs.Anything
	if boxesUnknown && b == vs.Zero {
		if vs.Strict { // in an interface, even a nil pointer is not nil
			return vs.answer(question{kind: equals, of: a, other: b})
		}
		a = a.Inner // a pointer that is boxed only in case it meets a type parameter
	}
	switch set, tested := vs.isSet(a); {
	case tested && b == vs.Zero:
		return vs.Conds.Not(set)
	case a == b && a.Kind == Pointer:
		return cond.Always
	case !b.IsConstant():
		return vs.answer(question{kind: equals, of: a, other: b})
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

// less returns the condition under which a is less than b.
func (vs *Values) less(a, b *Atom) cond.Cond {
	isNumber := func(a *Atom) bool { return a.IsConstant() && a.Kind != Text }
	if isNumber(a) && isNumber(b) {
		return cond.Certain(a.N < b.N)
	}
	switch set, tested := vs.isSet(b); {
	case a == vs.Zero && tested:
		return set
	case a == vs.Zero && b.role == readAhead: // r.Buffered() > 0 is r.Buffered() != 0
		return vs.Conds.Not(vs.equal(b, a))
	case a.role == readAhead && b == vs.Integer(1):
		return vs.equal(a, vs.Zero)
	}
	c := vs.answer(question{kind: isLess, of: a, other: b})
	isSmallSize := func(a *Atom) bool { return a.Kind == Integer && a.N <= stream.SmallSize }
	if a.role == fileSize && isSmallSize(b) { // info.Size() < 4096
		vs.SmallFile = vs.Conds.Or(vs.SmallFile, c)
	} else if b.role == fileSize && isSmallSize(a) {
		vs.SmallFile = vs.Conds.Or(vs.SmallFile, vs.Conds.Not(c))
	}
	return c
}

// isIrregularFile returns the condition under which a file, or what a path names, is a folder or a device.
func (vs *Values) isIrregularFile(file *Atom) cond.Cond {
	return vs.answer(question{kind: isIrregular, of: file, other: vs.Zero})
}
