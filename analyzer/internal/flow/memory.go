package flow

import (
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// A cell is a variable, a field or an element. The parts of a struct or
// container get cells of their own when they are first used.
type cell struct {
	address atom // the pointer to it
	content value
	parts   []*cell
	parent  *cell
	name    string
	field   *ir.Field

	born    int       // on the machine's clock
	path    cond.Cond // on which it is made
	maker   *run
	run     *run // that made it, or has since taken it over
	changed bool // a part has been stored to since content was
	cleared bool // the program has set it to nil
	vague   bool // code out of sight may have changed its flags and numbers
	unseen  bool // it is made out of sight
	length  int  // of a slice, or -1

	instances selector // unseen: which of the package's allocations it is
	router    *router
}

func (r *run) newCell(content value, at origin) *cell {
	r.clock++
	c := r.arena.cells.new()
	*c = cell{content: content, born: r.clock, path: r.path, maker: r, run: r, length: -1}
	c.address = atom{kind: pointer, cell: c, origin: at}
	return c
}

// object returns a new variable with the given parts, for the models to keep their state in.
func (r *run) object(at origin, parts map[string]value) *cell {
	c := r.newCell(r.zero.value(), at)
	for name, v := range parts {
		r.part(c, name, nil).content = v
	}
	slices.SortFunc(c.parts, func(a, b *cell) int { return len(a.name) - len(b.name) })
	return c
}

// target returns the cell that a points to, or nil if there is none to follow.
func (r *run) target(a *atom) *cell {
	switch a = a.payload(); {
	case a.kind == pointer:
		return a.cell
	case !a.isUnknown():
		return nil
	case a.cell != nil:
		return a.cell
	}
	c := r.newCell(a.value(), origin{})
	c.unseen, c.path = true, cond.Always
	if !a.shared() {
		a.cell = c
	}
	return c
}

// part returns the cell of a field or element of c.
func (r *run) part(c *cell, name string, field *ir.Field) *cell {
	for _, p := range c.parts {
		if p.name == name {
			return p
		}
	}
	if c.run != r {
		r.takeOver(c)
	}
	p := r.arena.cells.new()
	*p = cell{parent: c, name: name, field: field, born: c.born, path: c.path, maker: c.maker, run: c.maker, vague: c.vague, unseen: c.unseen, length: -1}
	p.address = atom{kind: pointer, cell: p}
	if p.content = r.project(c.content, p); c.vague && p.isScalar() {
		p.content = r.forgotten()
	}
	c.parts = append(c.parts, p)
	return p
}

func (c *cell) isScalar() bool { return c.field != nil && c.field.Type == 0 }

// project returns what the part p holds when its parent holds whole.
func (r *run) project(whole value, p *cell) value {
	of := func(a *atom) value {
		switch a = a.payload(); a.kind {
		case zero:
			return a.value()
		case pointer:
			return r.load(r.part(a.cell, p.name, p.field))
		case unknown, pending:
			return r.unseenPart(p, a.open)
		}
		return nil
	}
	if a := whole.only(); a != nil {
		return of(a)
	}
	var sum value
	for _, o := range whole {
		sum = r.add(sum, o.when, of(o.atom))
	}
	if sum == nil {
		return r.unseenPart(p, false)
	}
	return r.settle(sum)
}

// get returns the named part of what a points to.
func (r *run) get(a *atom, name string) value {
	if c := r.target(a); c != nil {
		return r.load(r.part(c, name, nil))
	}
	return a.payload().value()
}

func (r *run) load(c *cell) value {
	if c.run != r {
		r.takeOver(c)
	}
	if !c.changed {
		return c.content
	}
	// A struct is copied, so that later stores do not show in the copy.
	at := c.address.origin
	if a := c.content.only(); a != nil && a.payload().kind == pointer {
		at = a.payload().origin
	}
	clone := r.newCell(c.content, at)
	clone.vague, clone.unseen, clone.length = c.vague, c.unseen, c.length
	for _, p := range c.parts {
		r.part(clone, p.name, p.field).content = r.load(p)
	}
	return clone.address.value()
}

// takeOver readies a cell that another run made. Anything may have been called
// since, so its flags are unknown, and a setter may have filled what was left nil.
func (r *run) takeOver(c *cell) {
	r.remember(c)
	c.run, c.content = r, r.unguarded(c.content, [2]any{r, c.parent})
	switch {
	case c.isScalar():
		c.content = r.forgotten()
	case c.field != nil && !c.cleared && r.isWorthLookingUp(c.field) && c.content.any(func(a *atom) bool { return a == r.zero }):
		later := &atom{kind: pending, lazy: &lazy{field: c.field, holder: c.parent, settersOnly: true}}
		c.content = slices.Clone(c.content)
		for i := range c.content {
			if c.content[i].atom == r.zero {
				c.content[i].atom = later
			}
		}
	}
}

func (r *run) store(c *cell, v value) {
	if c.run != r {
		r.takeOver(c)
	}
	r.remember(c)
	for _, p := range c.parts {
		r.store(p, r.project(v, p))
	}
	switch {
	case c.path == r.path && c.born > r.floor:
		c.content, c.changed = v, false
	case c.isScalar() && (v.isVague() || c.content.isVague()):
		c.content = r.forgotten() // to keep each case apart would cost much, and tell nothing
	default:
		c.content = r.choose(r.path, v, c.content)
	}
	for p := c.parent; p != nil && !p.changed; p = p.parent {
		r.remember(p)
		p.changed = true
	}
	if v.any(func(a *atom) bool { return a.kind > text }) {
		r.oldestStore = min(r.oldestStore, c.born)
	}
}

// A change is what a cell was before a run or probe that did not make it changed it.
type change struct {
	cell    *cell
	content value
	run     *run
	changed bool
}

func (r *run) remember(c *cell) {
	if c.born <= r.floor {
		r.undo = append(r.undo, change{c, c.content, c.run, c.changed})
	}
}

// rollBack undoes all but the first n remembered changes.
func (r *run) rollBack(n int) {
	for _, was := range slices.Backward(r.undo[n:]) {
		was.cell.content, was.cell.run, was.cell.changed = was.content, was.run, was.changed
	}
	r.undo = r.undo[:n]
}

const forgottenWhy = "code out of sight may have changed it"

func (r *run) forgotten() value { return r.newUnknown(forgottenWhy).value() }

// forget makes the flags and numbers behind v unknown, and with streams set the streams too.
func (r *run) forget(v value, streams bool) {
	for _, o := range v {
		if a := o.payload(); a.kind == pointer && a.cell.born > r.floor {
			if c := a.cell; c.field == nil && len(c.parts) == 0 && !a.made.isValid() && !c.content.any(func(a *atom) bool { return a.kind > text }) {
				r.store(c, r.forgotten()) // a variable that holds no stream
			}
			r.forgetCell(a.cell, streams && o.kind == pointer, 1)
		}
	}
}

func (r *run) forgetCell(c *cell, streams bool, pointers int) {
	r.spend()
	c.vague = true
	if c.isScalar() || streams && c.field != nil && c.field.TypeOf().Class == ir.Interface {
		r.store(c, r.forgotten())
		return
	}
	for _, p := range c.parts {
		r.forgetCell(p, streams, pointers)
	}
	for _, o := range c.content {
		if o.kind == pointer && pointers > 0 && o.cell.born > r.floor && !o.cell.vague {
			r.forgetCell(o.cell, false, pointers-1)
		}
	}
}
