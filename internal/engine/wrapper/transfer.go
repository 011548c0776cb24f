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
	holes    map[*interp.Atom]*stream.Stream // nil in a Read or Write
	tests    []test
	branches []stream.Branch
	paths    []cond.Cond // of the branches
	syscall  bool        // the method is SyscallConn
	unclear  string      // why it cannot be followed, if so
}

// A test is a type assertion on a hole, and the condition that stands for its success.
type test struct {
	stream.Test
	holds cond.Cond
}

// summarize runs the WriteTo, ReadFrom or SyscallConn of a wrapper, with holes
// for its argument and for the streams beneath it. The result is a small program that
// package dispatch runs with other streams in the holes: see [stream.Branch].
func (d *Describer) summarize(wrapper Description, side stream.Side, name string) (m *stream.Method) {
	a := wrapper.top()
	declared := a.Type.Method(name)
	if declared == nil {
		return nil
	}
	arg := interp.NewUnknown("")
	p := &probe{side: side}
	p.syscall, p.holes = name == stream.SyscallConn, holesBeneath(wrapper)
	p.holes[arg] = argHole

	d.watch(p, func() {
		path := d.Path
		assumed := d.AssumeSuccess
		d.AssumeSuccess = d.Strict // or each failed write of a prefix would be a path with no copy
		d.Method(siteOn(a), a, name, []interp.Value{arg.Value()})
		d.Path, d.AssumeSuccess = path, assumed
		if d.Strict {
			p.addOwnMoves(arg)
		}
		m = p.method()
		if p.touched.Any(func(b *interp.Atom) bool { return b == a }) {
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

// IsHole reports whether a is the argument, the receiver or a stream beneath that.
func (p *probe) IsHole(a *interp.Atom) bool { return p.holes[a] != nil }

// Copy adds a branch for each pair of streams that the method may copy between.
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

// Descriptor notes a call of SyscallConn on a. In any other method than that, it starts a hand-written copy.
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
	isPrefix := func(b stream.Branch) bool { return b.Src.End().Kind == stream.Memory || hasBulk && b.Small() }
	for i, b := range p.branches {
		if b.Src != nil && isPrefix(b) {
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
	if t.Class == ir.Interface { // only the methods that a copy looks for differ between the streams that may fill the hole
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
	// The method goes on as if it held. After lr, ok := r.(*io.LimitedReader), lr.R is a hole too.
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
	m := &stream.Method{Effects: p.effectsHere(), Renews: p.saw(stream.Renews), Unclear: p.unclear}
	if len(p.tests) > bound.TypeTests || len(p.branches) > bound.Options {
		m.Unclear, m.CutShort = testsWhy, true
		return m
	}
	for i, b := range p.branches {
		m.Branches = append(m.Branches, p.split(b, p.paths[i], p.tests)...)
		addEffects(m, b.Src)
		addEffects(m, b.Dst)
	}
	return m
}

// split returns b once for each set of answers to tests that its path allows.
func (p *probe) split(b stream.Branch, path cond.Cond, tests []test) []stream.Branch {
	if path == cond.Never {
		return nil
	}
	if len(tests) == 0 {
		return []stream.Branch{b}
	}
	t, no, yes := tests[0], b, b
	no.When = append(slices.Clip(b.When), t.Test)
	t.Holds = true
	yes.When = append(slices.Clip(b.When), t.Test)
	conds := p.d.Conds
	return append(p.split(no, conds.AndNot(path, t.holds), tests[1:]), p.split(yes, conds.And(path, t.holds), tests[1:])...)
}

// addEffects adds to m the effects of the layers that it copies through, since a helper type may do the counting for the wrapper.
func addEffects(m *stream.Method, s *stream.Stream) {
	for ; s != nil; s = s.Inner {
		if s.Layer == nil {
			continue
		}
		m.Effects.Add(s.Layer.Effects)
		if s.Layer.Transfer != nil {
			m.Effects.Add(s.Layer.Transfer.Effects)
		}
	}
}

var argHole, selfHole = &stream.Stream{Kind: stream.Arg}, &stream.Stream{Kind: stream.Self}
