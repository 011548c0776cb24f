package wrapper

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A transfer is what a probe sees of a WriteTo, ReadFrom or SyscallConn.
type transfer struct {
	holes    map[*interp.Atom]*stream.Stream
	tests    []test
	branches []stream.Branch
	paths    []cond.Cond // of the branches
	syscall  bool
	unclear  string
}

// A test is a type assertion on a hole, and the condition that stands for its success.
type test struct {
	stream.Test
	holds cond.Cond
}

// summarize runs the WriteTo, ReadFrom or SyscallConn of a wrapper, with holes
// for its argument and for the streams beneath it.
func (d *Describer) summarize(wrapper Description, side stream.Side, name string) (m *stream.Method) {
	a := wrapper.atoms[len(wrapper.atoms)-1]
	declared := a.Type.Method(name)
	if declared == nil {
		return nil
	}
	arg := interp.NewUnknown("")
	p := &probe{side: side}
	p.syscall, p.holes = name == "SyscallConn", holesBeneath(wrapper)
	p.holes[arg] = argHole

	d.watch(p, func() {
		path := d.Path
		assumed := d.AssumeSuccess
		d.AssumeSuccess = d.Strict // or each failed write of a prefix would be a path with no copy
		d.Method(&interp.Site{Origin: interp.Origin{Via: a.Via}}, a, name, []interp.Value{arg.Value()})
		d.Path, d.AssumeSuccess = path, assumed
		if d.Strict {
			p.addOwnMoves(arg)
		}
		if m = p.method(); p.touched.Any(func(b *interp.Atom) bool { return b == a }) {
			m.Effects.Add(stream.Effects{Latches: wrapper.Layer.Effects.Latches}) // it calls its own Read or Write
		}
	})
	basic := a.Type.Method(side.Basic())
	m.Promoted = len(declared.Path) > 0 && (basic == nil || !slices.Equal(basic.Path, declared.Path))
	if fn := d.methodBody(a, name); fn != nil {
		m.Site = ir.Place{Func: fn, Span: fn.Span}.Site()
	}
	return m
}

// holesBeneath returns the holes that stand for a wrapper, and for the streams beneath it.
func holesBeneath(wrapper Description) map[*interp.Atom]*stream.Stream {
	holes, top := map[*interp.Atom]*stream.Stream{}, len(wrapper.atoms)-1
	for i, part := range wrapper.atoms[:top] {
		if !part.IsShared() {
			holes[part] = &stream.Stream{Kind: stream.Wrapped, Height: top - 1 - i}
		}
	}
	holes[wrapper.atoms[top]] = selfHole
	return holes
}

func (p *probe) IsHole(a *interp.Atom) bool { return p.holes[a] != nil }

func (p *probe) Copy(site *interp.Site, op stream.Op, dst, src interp.Value) {
	if p.holes == nil { // within a Read or Write
		p.touch(dst)
		p.touch(src)
		return
	}
	path := p.d.Path
	for _, from := range p.d.describe(src, stream.Source) {
		p.d.Path = from.When
		for _, to := range p.d.describe(dst, stream.Destination) {
			p.branch(site, stream.Copy{Op: op, Dst: to.Stream, Src: from.Stream}, to.When)
		}
	}
	p.d.Path = path
}

func (p *probe) Descriptor(site *interp.Site, a *interp.Atom) {
	if !p.syscall {
		p.unclear = "makes system calls of its own"
		p.note(stream.Unclear, p.unclear)
		return
	}
	for _, one := range p.d.describe(a.Value(), p.side) {
		p.branch(site, stream.Copy{Src: one.Stream}, one.When)
	}
}

func (p *probe) branch(site *interp.Site, c stream.Copy, when cond.Cond) {
	p.branches, p.paths = append(p.branches, stream.Branch{Copy: c, Site: site.Made.Site()}), append(p.paths, when)
}

// addOwnMoves adds a branch for the paths on which a method reads or writes its argument, and makes no copy.
// It then moves the bytes itself, however it goes about that.
func (p *probe) addOwnMoves(arg *interp.Atom) {
	conds, moves, copies := p.d.Conds, cond.Never, cond.Never
	for _, o := range p.touched {
		if o.Atom == arg {
			moves = conds.Or(moves, o.When)
		}
	}
	isBulk := func(b stream.Branch) bool { return b.Src != nil && b.Src.End().Kind != stream.Memory && !b.Small() }
	hasBulk := slices.ContainsFunc(p.branches, isBulk) // then dispatch takes each small copy for a prefix
	for i, b := range p.branches {
		if b.Src != nil && (b.Src.End().Kind == stream.Memory || hasBulk && b.Small()) {
			moves = conds.Or(moves, p.paths[i])
		} else {
			copies = conds.Or(copies, p.paths[i])
		}
	}
	if !p.syscall {
		c := stream.Between(p.side, selfHole, argHole)
		c.Op = stream.Loop
		p.branch(new(interp.Site), c, conds.AndNot(moves, copies))
	}
}

// leak notes that a transfer method gives its argument to code that may copy it in any way.
func (p *probe) leak(args []interp.Value, why string) {
	for _, arg := range args {
		if arg.Any(func(a *interp.Atom) bool { return p.holes[a] != nil && p.holes[a].Kind >= stream.Arg }) {
			p.unclear = why
		}
	}
}

// Assert turns a type assertion on a hole into a test for the simulator, which
// may put something else there. as and holds are the answer for a itself.
func (p *probe) Assert(a *interp.Atom, t *ir.Type, as interp.Value, holds cond.Cond) (interp.Value, cond.Cond) {
	hole, conds := p.holes[a], p.d.Conds
	if hole == nil || hole.Kind == stream.Self {
		return as, holds
	}
	ask := func(question stream.Test) cond.Cond {
		question.Hole = hole
		i := slices.IndexFunc(p.tests, func(t test) bool { return t.Test == question })
		if i < 0 {
			i, p.tests = len(p.tests), append(p.tests, test{question, conds.Fresh()})
		}
		return p.tests[i].holds
	}
	if t.Class == ir.Interface {
		all, asked := cond.Always, false
		for _, name := range []string{"ReadFrom", "WriteTo", "SyscallConn"} {
			if t.Method(name) != nil {
				all, asked = conds.And(all, ask(stream.Test{Method: name})), true
			}
		}
		if !asked {
			all = holds
		}
		return a.Value(), all
	}
	is := ask(stream.Test{Type: p.d.typeName(t)})
	if holds == cond.Always {
		return as, is
	}
	stand := interp.NewUnknown("")
	if t.ID == known.LimitedReader && hole.Kind == stream.Arg {
		inner := interp.NewUnknown("")
		p.holes[inner] = &stream.Stream{Kind: stream.ArgInner}
		stand = &p.d.NewObject(interp.Origin{}, interp.Parts{known.Inner: inner.Value(), known.LimitField: nil}).Address
	}
	p.holes[stand] = hole
	return stand.Value(), is
}

// method returns what the probe saw as plain data, with each copy under the tests that lead to it.
func (p *probe) method() *stream.Method {
	m, conds := &stream.Method{Effects: p.effectsHere(), Unclear: p.unclear}, p.d.Conds
	m.Renews = p.uses[stream.Renews].when != cond.Never
	if len(p.tests) > bound.TypeTests || len(p.branches) > bound.Options {
		m.Unclear, m.CutShort = testsWhy, true
		return m
	}
	var split func(b stream.Branch, path cond.Cond, tests []test)
	split = func(b stream.Branch, path cond.Cond, tests []test) {
		if path == cond.Never {
			return
		}
		if len(tests) == 0 {
			m.Branches = append(m.Branches, b)
			return
		}
		t, when := tests[0], slices.Clip(b.When)
		b.When = append(when, t.Test)
		split(b, conds.AndNot(path, t.holds), tests[1:])
		t.Holds = true
		b.When = append(when, t.Test)
		split(b, conds.And(path, t.holds), tests[1:])
	}
	for i, b := range p.branches {
		split(b, p.paths[i], p.tests)
		// A helper type on the way may do the counting for the wrapper.
		for _, part := range []*stream.Stream{b.Src, b.Dst} {
			for ; part != nil; part = part.Inner {
				if part.Layer != nil {
					m.Effects.Add(part.Layer.Effects)
				}
				if part.Layer != nil && part.Layer.Transfer != nil {
					m.Effects.Add(part.Layer.Transfer.Effects)
				}
			}
		}
	}
	return m
}

var argHole, selfHole = &stream.Stream{Kind: stream.Arg}, &stream.Stream{Kind: stream.Self}
