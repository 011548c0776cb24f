package flow

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A probe watches one method of a wrapper run, and leaves no trace in memory.
type probe struct {
	outer    *probe
	undoMark int
	mark     cond.Mark // conditions made after it are the method's own
	side     stream.Side
	effects  []effect
	uses     [stream.Unclear + 1]use

	// For a Read or Write:
	forwards []forward
	steered  []option // those that it flushes or seeks
	touched  []option // the streams that it reads or writes without the caller's bytes

	// For a WriteTo, ReadFrom or SyscallConn:
	holes    map[*atom]*stream.Stream
	tests    []test
	branches []stream.Branch
	paths    []cond.Cond // of the branches
	syscall  bool
	unclear  string
}

// A use is the paths on which a method does something to the bytes, and what it does.
type use struct {
	when cond.Cond
	why  string
}

// An effect is a change of state, and the paths on which a method makes it.
type effect struct {
	op   ir.Op // Count, Latch or Notify
	name string
	when cond.Cond
}

func (p *probe) change(r *run, op ir.Op, name string) {
	p.effects = append(p.effects, effect{op, name, r.path})
}

// effectsHere returns the effects that are possible on the present paths.
func (p *probe) effectsHere(r *run) (all stream.Effects) {
	for _, e := range p.effects {
		switch {
		case !r.conds.Meet(r.path, e.when):
		case e.op == ir.Count:
			all.Add(stream.Effects{Counts: []string{e.name}})
		case e.op == ir.Latch:
			all.Add(stream.Effects{Latches: []string{e.name}})
		default:
			all.Notifies = true
		}
	}
	return all
}

// A forward is a call that passes the bytes on.
type forward struct {
	option
	side    stream.Side // Source for a Read
	trimmed bool
}

// A test is a type assertion on a hole, and the condition that stands for its success.
type test struct {
	stream.Test
	holds cond.Cond
}

func (p *probe) outermost() *probe {
	for p.outer != nil {
		p = p.outer
	}
	return p
}

// watch runs body under p, and then undoes what it stored. after runs in between.
func (r *run) watch(p *probe, body, after func()) {
	path, floor, oldest, starved := r.path, r.floor, r.oldestStore, r.starved
	p.outer, p.undoMark, p.mark = r.probe, len(r.undo), r.conds.Mark()
	r.probe, r.floor, r.steps = p, r.clock, r.steps+probeSteps
	body()
	r.path = path
	after()
	r.rollBack(p.undoMark)
	r.probe, r.path, r.floor, r.oldestStore, r.starved = p.outer, path, floor, oldest, starved
}

func (p *probe) note(r *run, what stream.Use, why string) {
	u := &p.uses[what]
	if u.when = r.conds.Or(u.when, r.path); u.why == "" {
		u.why = why
	}
}

// ifBytes calls f on the paths on which one of args is the caller's bytes, and reports whether there are any.
func (r *run) ifBytes(args []value, f func(*atom)) (found bool) {
	path := r.path
	for _, arg := range args {
		for _, o := range arg {
			if o.payload().kind == bytes {
				if r.path = r.conds.And(path, o.when); r.path != cond.Never {
					found = true
					f(o.payload())
				}
			}
		}
	}
	r.path = path
	return found
}

// observe records an instruction that matters only under a probe.
func (r *run) observe(f *frame, in *ir.Instr) {
	p := r.probe
	switch in.Op {
	case ir.Inspect:
		r.ifBytes(r.operands(f, in), func(*atom) { p.note(r, stream.Needs, "reads or changes the bytes") })
	case ir.Fill:
		r.ifBytes(r.operands(f, in), func(*atom) { p.note(r, stream.Prefixes, "serves bytes of its own") })
	case ir.Wait:
		p.note(r, stream.Controls, in.Ref.Name)
	case ir.Count, ir.Latch, ir.Notify:
		p.change(r, in.Op, in.Ref.Name)
	}
}

// intercept handles a method call on another stream, which is a layer of its
// own. It reports whether it did.
func (p *probe) intercept(r *run, receiver value, name string, args []value) bool {
	switch name {
	case "Read", "Write", "ReadAt", "WriteAt":
		side := stream.Source
		if name[0] == 'W' {
			side = stream.Destination
		}
		if len(receiver) == 0 {
			receiver = r.anything.value()
		}
		if !r.ifBytes(args, func(b *atom) {
			for _, o := range r.add(nil, r.path, receiver) {
				p.forwards = append(p.forwards, forward{o, side, b.flag})
			}
		}) {
			p.touch(r, receiver)
		}
		return true
	case "WriteHeader", "Header":
		return !receiver.any(func(a *atom) bool { return len(r.wrappers) > 0 && a == r.wrappers[len(r.wrappers)-1] })
	}
	return p.control(r, name, receiver)
}

// control notes a method that holds up a copy, and reports whether name is one.
func (p *probe) control(r *run, name string, receiver value) bool {
	switch {
	case strings.HasPrefix(name, "Set") && strings.HasSuffix(name, "Deadline"):
		p.note(r, stream.Controls, "sets a deadline")
	case name != "Flush" && name != "Sync" && name != "Seek" && (name != "Close" || p.side == stream.Source):
		return false
	case receiver.any(func(a *atom) bool { return a.has("EnableFullDuplex") || a.isUnknown() && name == "Flush" }):
		p.note(r, stream.Controls, steers)
	default: // it matters only if that turns out to be the wrapped stream, and not a log
		p.steered = r.add(p.steered, r.path, receiver)
	}
	return true
}

const steers = "flushes, seeks or closes between calls"

func (p *probe) touch(r *run, v value) { p.touched = r.add(p.touched, r.path, v) }

func (p *probe) opaque(r *run, site *callSite, ref ir.Ref, args []value) {
	r.ifBytes(args, func(*atom) { p.note(r, stream.Needs, "passes the bytes to "+shortName(ref)) })
	_, method, isMethod := strings.Cut(ref.Name, ".")
	p.control(r, method, nth(args, 0))
	if method == "Fd" || method == "File" || !site.std {
		p.leak(args, "passes its stream to "+shortName(ref))
	}
	for _, prefix := range []string{"Read", "Write", "Peek", "Discard"} {
		if !isMethod || strings.HasPrefix(method, prefix) {
			for _, arg := range args {
				p.touch(r, arg)
			}
			break
		}
	}
}

func (p *probe) unresolved(r *run, site *callSite, method string, args []value) {
	const why = "calls code that is out of sight"
	p.change(r, ir.Notify, "")
	r.ifBytes(args, func(*atom) { p.note(r, stream.Unclear, why) })
	p.leak(args, why)
	// A callback that can refuse, or is named like a limiter's method, may hold up the copy.
	if site.flags&ir.Fallible != 0 || known.SoundsLikeWaiting(method) {
		p.note(r, stream.Unclear, why)
	}
}

// leak notes that a transfer method gives its argument to code that may copy it in any way.
func (p *probe) leak(args []value, why string) {
	for _, arg := range args {
		if arg.any(func(a *atom) bool { return p.holes[a] != nil && p.holes[a].Kind >= stream.Arg }) {
			p.unclear = why
		}
	}
}

// descriptor records a call of SyscallConn.
func (p *probe) descriptor(r *run, site *callSite, a *atom) {
	if !p.syscall {
		p.unclear = "makes system calls of its own"
		p.note(r, stream.Unclear, p.unclear)
		return
	}
	r.describe(a.value(), p.side, func(s *stream.Stream) { p.branch(r, site, stream.Copy{Src: s}) })
}

func (p *probe) branch(r *run, site *callSite, c stream.Copy) {
	p.branches, p.paths = append(p.branches, stream.Branch{Copy: c, Site: site.made.site()}), append(p.paths, r.path)
}

// assert turns a type assertion on a hole into a test for the simulator, which
// may put something else there. as and holds are the answer for a itself.
func (p *probe) assert(r *run, a *atom, t *ir.Type, as value, holds cond.Cond) (value, cond.Cond) {
	hole := p.holes[a]
	if hole == nil || hole.Kind == stream.Self {
		return as, holds
	}
	ask := func(question stream.Test) cond.Cond {
		question.Hole = hole
		i := slices.IndexFunc(p.tests, func(t test) bool { return t.Test == question })
		if i < 0 {
			i, p.tests = len(p.tests), append(p.tests, test{question, r.conds.Fresh()})
		}
		return p.tests[i].holds
	}
	if t.Class == ir.Interface {
		all, asked := cond.Always, false
		for _, name := range []string{"ReadFrom", "WriteTo", "SyscallConn"} {
			if t.Method(name) != nil {
				all, asked = r.conds.And(all, ask(stream.Test{Method: name})), true
			}
		}
		if !asked {
			all = holds
		}
		return a.value(), all
	}
	is := ask(stream.Test{Type: r.typeName(t)})
	if holds == cond.Always {
		return as, is
	}
	stand := &atom{kind: sealed}
	if t.ID == known.LimitedReader && hole.Kind == stream.Arg {
		inner := &atom{kind: sealed}
		p.holes[inner] = &stream.Stream{Kind: stream.ArgInner}
		stand = &r.object(origin{}, map[string]value{innerPart: inner.value(), limitPart: nil}).address
	}
	p.holes[stand] = hole
	return stand.value(), is
}

// method returns what the probe saw as plain data, with each copy under the tests that lead to it.
func (p *probe) method(r *run) *stream.Method {
	m := &stream.Method{Effects: p.effectsHere(r), Unclear: p.unclear}
	if len(p.tests) > maxTests || len(p.branches) > maxOptions {
		m.Unclear = testsWhy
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
		split(b, r.conds.AndNot(path, t.holds), tests[1:])
		t.Holds = true
		b.When = append(when, t.Test)
		split(b, r.conds.And(path, t.holds), tests[1:])
	}
	for i, b := range p.branches {
		split(b, p.paths[i], p.tests)
		// A helper type on the way may keep the books for the wrapper.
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
