package cond

type memo struct{ a, b, c, result ref }

// A diagram computes with nodes.
type diagram struct {
	store
	memos []memo // a lossy cache of results
	steps int
	spend func()
}

const minMemos, maxMemos = 1 << 6, 1 << 14

// choose returns b where a holds, and c elsewhere.
func (d *diagram) choose(a, b, c ref) ref {
	if b == a {
		b = always
	}
	if c == a {
		c = never
	}
	switch {
	case a == always || b == c:
		return b
	case a == never:
		return c
	case b == always && c == never:
		return a
	}
	if m := *d.memo(a, b, c); m.a == a && m.b == b && m.c == c {
		return m.result
	}
	d.step()
	x, y, z := d.at(a), d.at(b), d.at(c)
	top := min(x.variable, y.variable, z.variable)
	a0, a1 := x.split(a, top)
	b0, b1 := y.split(b, top)
	c0, c1 := z.split(c, top)
	result := d.make(top, d.choose(a0, b0, c0), d.choose(a1, b1, c1))
	d.remember(a, b, c, result)
	return result
}

func (d *diagram) meet(a, b ref) bool {
	if a == never || b == never {
		return false
	}
	if a == always || b == always || a == b {
		return true
	}
	a, b = max(a, b), min(a, b)
	if m := *d.memo(a, b, never); m.a == a && m.b == b && m.c == never {
		return m.result != never
	}
	d.step()
	top := min(d.at(a).variable, d.at(b).variable)
	a0, a1 := d.at(a).split(a, top)
	b0, b1 := d.at(b).split(b, top)
	if d.meet(a1, b1) || d.meet(a0, b0) {
		return true
	}
	d.remember(a, b, never, never)
	return false
}

// restrict is the operator of that name by Coudert and Madre.
func (d *diagram) restrict(c, known ref) ref {
	switch {
	case c <= always || known <= always:
		return c
	case c == known:
		return always
	}
	const tag = -1 // keeps these memos apart from those of choose
	if m := *d.memo(c, known, tag); m.a == c && m.b == known && m.c == tag {
		return m.result
	}
	d.step()
	top := min(d.at(c).variable, d.at(known).variable)
	c0, c1 := d.at(c).split(c, top)
	k0, k1 := d.at(known).split(known, top)
	var result ref
	switch {
	case k0 == never:
		result = d.restrict(c1, k1)
	case k1 == never:
		result = d.restrict(c0, k0)
	case c0 == c1:
		result = d.restrict(c, d.choose(k0, always, k1))
	default:
		result = d.make(top, d.restrict(c0, k0), d.restrict(c1, k1))
	}
	d.remember(c, known, tag, result)
	return result
}

func (d *diagram) hull(c ref) ref {
	const tag = -2
	if c <= always {
		return c
	}
	if m := *d.memo(c, tag, tag); m.a == c && m.b == tag {
		return m.result
	}
	d.step()
	n := *d.at(c)
	lo, hi := d.hull(n.lo), d.hull(n.hi)
	var result ref
	if lo == never || hi == never {
		result = d.make(n.variable, lo, hi)
	} else {
		result = d.common(lo, hi)
	}
	d.remember(c, tag, tag, result)
	return result
}

// project takes the variables to keep in the order of the diagram.
func (d *diagram) project(c ref, kept []int32, done map[ref]ref) ref {
	n := *d.at(c)
	for len(kept) > 0 && kept[0] < n.variable {
		kept = kept[1:]
	}
	if len(kept) == 0 {
		return min(c, always)
	}
	result, ok := done[c]
	if !ok {
		d.step()
		if lo, hi := d.project(n.lo, kept, done), d.project(n.hi, kept, done); kept[0] == n.variable {
			result = d.make(n.variable, lo, hi)
		} else {
			result = d.choose(lo, always, hi)
		}
		done[c] = result
	}
	return result
}

// common returns what two conjunctions share.
func (d *diagram) common(a, b ref) ref {
	for a != b && a != always && b != always {
		x, y := *d.at(a), *d.at(b)
		if x.variable == y.variable && x.lo == never && y.lo == never {
			return d.make(x.variable, never, d.common(x.hi, y.hi))
		}
		if x.variable == y.variable && x.hi == never && y.hi == never {
			return d.make(x.variable, d.common(x.lo, y.lo), never)
		}
		if x.variable <= y.variable {
			a = max(x.lo, x.hi)
		}
		if y.variable <= x.variable {
			b = max(y.lo, y.hi)
		}
	}
	return min(a, b)
}

func (d *diagram) memo(a, b, c ref) *memo { return &d.memos[hash(a, b, c)&uint32(len(d.memos)-1)] }

func (d *diagram) remember(a, b, c, result ref) { *d.memo(a, b, c) = memo{a, b, c, result} }

func (d *diagram) step() {
	const stepsPerUnit = 8
	if d.steps++; d.steps%stepsPerUnit != 0 {
		return
	}
	if n := len(d.memos); n < maxMemos && n < int(d.size) {
		d.memos = make([]memo, 4*n)
	}
	if d.spend != nil {
		d.spend()
	}
}

func hash(a, b, c ref) uint32 {
	h := uint32(a)*0x9e3779b1 + uint32(b)*0x85ebca77 + uint32(c)*0xc2b2ae3d
	return h ^ h>>15
}
