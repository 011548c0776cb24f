package flow

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// enter runs a function's summary.
func (r *run) enter(site *callSite, fn *ir.Func, closure *atom, args []value) []value {
	f := r.arena.frames.new()
	*f = frame{fn: fn, caller: r.top, trail: site.via, required: site.required, identity: closure, born: r.clock, began: r.steps}
	if a := nth(args, 0).only(); a != nil && a.payload().kind == pointer && strings.Contains(fn.Name, ".") && !fn.Literal {
		f.identity = a.payload()
	}
	f.errand = r.errandOf(f)
	if why := r.refusal(f, args); why != "" {
		return r.giveUp(site, fn, args, why)
	}
	if r.probe == nil {
		r.reached[fn] = true
		r.machine.reached[fn] = r.machine.reached[fn] || !r.trial
		if r.Options.Escapes && f.caller != nil {
			r.hasCaller[fn] = true
		}
	} else if !fn.Detailed {
		r.probe.change(r, ir.Notify, "")
	}
	if len(fn.Blocks) == 0 {
		return nil
	}
	if r.isIdle(site, fn, args) {
		for _, arg := range args {
			r.forget(arg, false)
		}
		r.handOver(site, args)
		return nil
	}

	calledHere := site.made.isValid() && site.made.unit == r.own
	switch {
	case site.credit != nil && site.credit.at.unit == r.own && fn.Unit() != r.own && (!calledHere || !fn.Literal || !fn.Leads || fn.Handler):
		f.trail = site.credit
	case calledHere:
		f.trail = &trail{site.made, fn, site.flags, site.via}
	}
	if fn.Require != 0 {
		f.required = &requirement{place{fn.Unit(), fn.Require}, f.trail, f.required}
	}
	f.regs = r.arena.regs.take(int(fn.Regs + fn.Results))
	f.results = f.regs[fn.Regs:]
	for i := range fn.Params {
		if f.regs[1+i] = nth(args, i); len(f.regs[1+i]) == 0 {
			f.regs[1+i] = r.newUnknown("").value()
		}
	}
	if closure != nil {
		copy(f.regs[1+len(fn.Params):][:fn.Free], closure.closure.captured)
	}
	f.arrivals = r.arena.arrivals.take(len(fn.Blocks))
	f.arrivals[0].path = r.path
	r.steps += callSteps + (len(fn.Blocks)+int(fn.Regs))/16

	if f.steps = frameSteps + stepsPerReg*(int(fn.Regs)+len(fn.Blocks)); fn.Leads || fn.Handler || r.probe != nil && r.ifBytes(args, func(*atom) {}) {
		f.steps = 2 * entrySteps
	}

	start, path := r.clock, r.path
	finished := r.body(f)
	if r.top, r.path = f.caller, f.returns; !finished {
		r.path = path
		r.heavy[fn]++
		return r.giveUp(site, fn, args, frameWhy)
	}
	if f.returns == cond.Never && f.mayFail {
		r.path = path // it ends only by failing, as a server's loop does
	}

	results := make([]value, len(f.results))
	for i, sum := range f.results {
		results[i] = r.simplified(r.settle(sum))
		// A wrapper is put on where its constructor is called.
		if a := results[i].only(); a != nil && fn.Construct && site.made.unit == r.own && fn.Unit() == r.own &&
			a.payload().kind == pointer && a.payload().cell.born > start && (a.kind != box || !a.typ.Std) {
			a.shown, a.payload().shown = site.made, site.made
		}
	}
	return results
}

// refusal returns which bound forbids the call f, if any.
func (r *run) refusal(f *frame, args []value) string {
	if f.caller == nil {
		return ""
	}
	const maxTries = 2
	// A run that winds up still looks at handlers, and at its own package's copies.
	urgent := !r.quiet && (f.fn.Handler || f.fn.Leads && f.fn.Unit() == r.own)
	switch f.depth = f.caller.depth + 1; {
	case f.depth > maxDepth:
		return depthWhy
	case r.probe == nil && r.exhausted() && !urgent:
		return runWhy
	case r.probe == nil && f.errand != nil && f.errand.steps < 0:
		return errandWhy
	case r.heavy[f.fn] >= maxTries && !f.fn.Detailed:
		return frameWhy
	}
	active := 0
	for caller := f.caller; caller != nil; caller = caller.caller {
		if !f.repeats(caller) {
			continue
		}
		if active++; active >= maxRecursion {
			return recursionWhy
		}
		// A helper that each link of a chain calls is no cycle, and is told by the stream that it gets.
		if r.steps-caller.began > cycleSteps && !f.fn.Handler && !slices.ContainsFunc(args, func(v value) bool { return r.holdsStream(v, 0) }) {
			return cycleWhy
		}
	}
	return ""
}

// repeats reports whether f is the call outer over again. In a chain of like
// wrappers or handlers, each has a receiver of its own that was there before.
func (f *frame) repeats(outer *frame) bool {
	id := f.identity
	return f.fn == outer.fn && (id == outer.identity || id != nil && id.cell != nil && id.cell.born > outer.born)
}

// body runs a frame, and reports whether it got to the end within its steps.
func (r *run) body(f *frame) (finished bool) {
	probe, floor, undo, wrappers, state := r.probe, r.floor, len(r.undo), len(r.wrappers), r.httpState
	defer func() {
		if !finished && f.steps < 0 {
			if v := recover(); v != (overrun{}) {
				panic(v)
			}
			r.rollBack(undo)
			r.probe, r.floor, r.wrappers, r.httpState = probe, floor, r.wrappers[:wrappers], state
		}
	}()
	r.top = f
	r.blocks(f, 0, int32(len(f.fn.Blocks)))
	return true
}

// giveUp stands in for a call that a bound forbids.
func (r *run) giveUp(site *callSite, fn *ir.Func, args []value, why string) []value {
	r.cut[fn] = why
	if r.probe != nil {
		r.probe.skim(r, fn, args)
	} else {
		r.unresolved(site, "", args)
	}
	return slices.Repeat([]value{r.newUnknown(why).value()}, int(fn.Results))
}

// skim notes what fn may do on any path, without running it.
func (p *probe) skim(r *run, fn *ir.Func, args []value) {
	const why = "is more than zcvet can follow"
	r.ifBytes(args, func(*atom) { p.note(r, stream.Unclear, why) })
	p.leak(args, why)
	p.change(r, ir.Notify, "")
	if why := r.waitIn(fn); why != "" {
		p.note(r, stream.Controls, why)
	}
}

// waitIn returns how fn or a callee may wait, on any path, or "".
func (m *machine) waitIn(fn *ir.Func) string {
	why, ok := m.waits[fn]
	if ok || fn == nil {
		return why
	}
	m.waits[fn] = ""
	for _, b := range fn.Blocks {
		for i := 0; i < len(b.Instrs) && why == ""; i++ {
			if in := &b.Instrs[i]; in.Op == ir.Wait {
				why = in.Ref.Name
			} else if in.Op == ir.Call && in.Flags&ir.Go == 0 {
				why = m.waitIn(m.lookup(in.Ref))
			}
		}
	}
	m.waits[fn] = why
	return why
}

// isIdle reports whether a call into another package can be passed over: it
// has no stream in its signature, is given none, and has no copy to answer for.
// A package of this module answers for its own.
func (r *run) isIdle(site *callSite, fn *ir.Func, args []value) bool {
	u := fn.Unit()
	if r.probe != nil || r.top == nil || u == r.own || fn.Streams || fn.Literal {
		return false
	}
	if fn.Leads && (u.Module != r.own.Module || site.required != nil || fn.Require != 0 || r.setGlobals[u.Path]) {
		return false
	}
	const depth = 3
	return !slices.ContainsFunc(args, func(v value) bool { return r.holdsStream(v, depth) })
}

func (r *run) holdsStream(v value, depth int) bool {
	var within func(*cell) bool
	within = func(c *cell) bool {
		r.spend()
		return r.holdsStream(c.content, depth-1) || slices.ContainsFunc(c.parts, within)
	}
	return v.any(func(a *atom) bool {
		switch {
		case a.kind == endpoint || a.kind == header || a.kind == box && a.typ.Streams:
			return true
		case a.kind == box && a.typ.Carries && a.typ.Decl.Pkg == r.own.Path:
			return true // its methods may be given one
		case a.kind == function:
			fn := r.bodyOf(a)
			return fn == nil || fn.Streams
		}
		return depth > 0 && a.payload().cell != nil && within(a.payload().cell)
	})
}
