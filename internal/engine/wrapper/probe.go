package wrapper

import (
	"cmp"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A probe watches one method of a wrapper run. It implements [interp.Watcher].
type probe struct {
	d       *Describer
	outer   *probe
	mark    cond.Mark // conditions made after it are the method's own
	side    stream.Side
	effects []effect
	uses    [stream.Unclear + 1]use // by stream.Use
	cancels bool                    // it checks a context
	handsOn bool                    // it gives the bytes to a function that is not followed
	guard   string                  // the setting that turns on what it does Rarely

	// For a Read or Write:
	forwards []forward
	steered  interp.Value // the streams that it flushes or seeks
	touched  interp.Value // those that it reads or writes without the caller's bytes

	transfer // for a WriteTo, ReadFrom or SyscallConn
}

// A use is the paths on which a method does something to the bytes, and what it does.
type use struct {
	when cond.Cond
	why  string
}

// An effect is a change of state, and the paths on which a method makes it.
type effect struct {
	op    ir.Op // Count, Latch, Hook, Unset or Notify
	name  string
	when  cond.Cond
	flags ir.Flags
}

func (e effect) plain() stream.Effects {
	name := []string{e.name}
	switch e.op {
	case ir.Count:
		return stream.Effects{Counts: name}
	case ir.Latch:
		return stream.Effects{Latches: name}
	case ir.Hook:
		return stream.Effects{Hooks: name}
	case ir.Unset:
		return stream.Effects{Removes: name}
	}
	return stream.Effects{Notifies: true}
}

// A forward is a call that passes the bytes on.
type forward struct {
	interp.Option
	side    stream.Side // Source for a Read
	trimmed bool        // it passes only a part of them, as in r.Read(p[:n])
}

// watch runs body under p, and then undoes what it stored.
func (d *Describer) watch(p *probe, body func()) {
	d.SpendMany(probeCost)
	p.d, p.outer, p.mark = d, d.probe, d.Conds.Mark()
	d.probe = p
	d.Watch(p, body)
	d.probe = p.outer
}

// isOnOtherBranch reports whether the wrapper that is on the present paths may also take some others.
// It does not if what tells the two apart was settled before the call: those are then another instance's.
func (p *probe) isOnOtherBranch(paths cond.Cond) bool {
	conds := p.d.Conds
	return conds.DependsOnLater(paths, p.mark) && conds.Meet(conds.Before(p.d.Path, p.mark), paths)
}

// notify notes that the method does something that may be seen from outside.
func (p *probe) notify() {
	p.effects = append(p.effects, effect{op: ir.Notify, when: p.d.Path})
}

// effectsHere returns the effects that are possible on the present paths.
func (p *probe) effectsHere() (all stream.Effects) {
	for _, e := range p.effects {
		more := e.plain()
		if all.Has(more) || !p.d.Conds.Meet(p.d.Path, e.when) {
			continue
		}
		all.Add(more)
		if e.flags&ir.Unread != 0 {
			all.Add(stream.Effects{Unread: []string{e.name}})
		}
		if e.flags&ir.Tally != 0 {
			all.Add(stream.Effects{Tallies: []string{e.name}})
		}
	}
	return all
}

// note records that the method has a use for the bytes on the present paths.
func (p *probe) note(what stream.Use, why string) {
	// if w.delay > 0 { time.Sleep(w.delay) }
	if guard := p.d.Guard(); guard != "" && what == stream.Controls {
		what, p.guard = stream.Rarely, guard
	}
	// if w.status >= 400 { w.body = append(w.body, b...) }
	if what == stream.Needs && p.d.IsForUnusualReply() {
		what = stream.Sometimes
	}
	u := &p.uses[what]
	u.when, u.why = p.d.Conds.Or(u.when, p.d.Path), cmp.Or(u.why, why)
}

// saw reports whether the method has a use on any path.
func (p *probe) saw(what stream.Use) bool { return p.uses[what].when != cond.Never }

// newBytes returns the stand-in for the slice that a copy passes to Read or Write.
func newBytes() interp.Value { return (&interp.Atom{Kind: interp.Bytes}).Value() }

// siteOn returns the site from which a probe calls the methods of a.
func siteOn(a *interp.Atom) *interp.Site { return &interp.Site{Origin: interp.Origin{Via: a.Via}} }

// ifBytes calls f on the paths on which one of args is the caller's bytes, and reports whether there are any.
func (p *probe) ifBytes(args []interp.Value, f func(*interp.Atom)) (found bool) {
	for _, arg := range args {
		if arg.Any(func(a *interp.Atom) bool { return a.Payload().Kind == interp.Bytes }) {
			p.d.Each(arg, func(a *interp.Atom) {
				if a.Payload().Kind == interp.Bytes {
					found = true
					f(a.Payload())
				}
			})
		}
	}
	return found
}

// Observe notes an instruction that touches the bytes, waits or changes state.
func (p *probe) Observe(in *ir.Instr, args []interp.Value) {
	switch in.Op {
	case ir.Inspect:
		p.ifBytes(args, func(*interp.Atom) { p.note(stream.Needs, "reads or changes the bytes") })
	case ir.Fill:
		p.ifBytes(args, func(*interp.Atom) { p.note(stream.Prefixes, "serves bytes of its own") })
	case ir.Wait:
		p.note(stream.Use(in.N), in.Ref.Name)
		p.cancels = p.cancels || in.Flags&ir.Cancels != 0
	case ir.Count, ir.Latch, ir.Hook, ir.Unset, ir.Notify:
		p.effects = append(p.effects, effect{in.Op, in.Ref.Name, p.d.Path, in.Flags})
	}
}

// Intercept takes over a method call on another stream, which is a layer of its own.
func (p *probe) Intercept(_ *interp.Site, receiver interp.Value, name string, args []interp.Value) bool {
	switch name {
	case "Read", "ReadAt":
		p.passOn(receiver, stream.Source, args)
		return true
	case "Write", "WriteAt":
		p.passOn(receiver, stream.Destination, args)
		return true
	case "WriteHeader", "Header": // only the wrapper's own are run
		wrappers := p.d.wrappers
		return !receiver.Any(func(a *interp.Atom) bool { return len(wrappers) > 0 && a == wrappers[len(wrappers)-1] })
	}
	return p.control(name, receiver)
}

// passOn notes a Read or Write of another stream, with the caller's bytes or with others.
func (p *probe) passOn(to interp.Value, side stream.Side, args []interp.Value) {
	hasBytes := p.ifBytes(args, func(b *interp.Atom) {
		if p.d.IsForUnusualReply() {
			p.note(stream.Sometimes, divertsWhy)
			return
		}
		for _, o := range p.d.Add(nil, p.d.Path, to) {
			p.forwards = append(p.forwards, forward{o, side, b.Inexact})
		}
	})
	if !hasBytes {
		p.touch(to)
	}
}

// control notes a method that holds up a copy, and reports whether name is one.
func (p *probe) control(name string, receiver interp.Value) bool {
	if known.SetsDeadline(name) {
		p.note(stream.Renews, "sets a deadline")
		return true
	}
	if !steers(name, p.side) {
		return false
	}
	// A reply or its controller is flushed for the client's sake, by whichever way the wrapper reaches it.
	mayBeReply := func(a *interp.Atom) bool { return a.Has("EnableFullDuplex") || a.IsUnknown() && name == "Flush" }
	if receiver.Any(mayBeReply) {
		p.note(stream.Controls, steersWhy)
	} else { // it matters only if that turns out to be the wrapped stream, and not a log
		p.steered = p.d.Add(p.steered, p.d.Path, receiver)
	}
	return true
}

// steers reports whether a stream's method changes when or where the next bytes go.
func steers(method string, side stream.Side) bool {
	switch method {
	case "Flush", "Sync", "Seek":
		return true
	case "Close": // a reader that closes its source has come to the end of it
		return side == stream.Destination
	}
	return false
}

// What a layer does, where several places find that out.
const (
	steersWhy  = "flushes, seeks or closes between calls"
	divertsWhy = "sends the bytes elsewhere on some branches"
	recodesWhy = "passes on other bytes than it gets"
)

func (p *probe) touch(v interp.Value) { p.touched = p.d.Add(p.touched, p.d.Path, v) }

// Enter notes a call of a function whose summary leaves out its effects, so that it may have any.
func (p *probe) Enter(fn *ir.Func) {
	if !fn.Detailed {
		p.notify()
	}
}

// Opaque notes a call of a function that has no summary.
func (p *probe) Opaque(site *interp.Site, ref ir.Ref, args []interp.Value) {
	std := site.Flags&ir.Std != 0
	// For a static call, lowering has put the wait or the effect in the summary already.
	if isStatic := site.Instr != nil && site.Instr.Op == ir.Opaque; !isStatic {
		if p.d.mayWait(ref) {
			p.note(known.WaitUse(ref), known.WaitReason(ref))
		} else if !std {
			p.notify()
		}
	}
	if p.ifBytes(args, func(*interp.Atom) { p.note(stream.Needs, "passes the bytes to "+ref.Short()) }) {
		p.handsOn = true
	}
	_, method, isMethod := strings.Cut(ref.Name, ".")
	p.control(method, interp.Nth(args, 0))
	givesDescriptor := method == "Fd" || method == "File"
	if givesDescriptor || !std {
		p.leak(args, "passes its stream to "+ref.Short())
	}
	// A function such as fmt.Fprintf may use any stream that it is given.
	if !isMethod || known.ReadsOrWrites(method) {
		for _, arg := range args {
			p.touch(arg)
		}
	}
}

// mayWait reports whether a function with no summary may sleep, block or check a context.
func (d *Describer) mayWait(fn ir.Ref) bool {
	if index := d.Program.Index(fn.Pkg); index != nil && ir.Has(index.Waits, fn.Name) {
		return true
	}
	return known.Waits(fn.Pkg, fn.Name)
}

// Unresolved notes a call whose callee is out of sight.
func (p *probe) Unresolved(site *interp.Site, method string, args []interp.Value) {
	const why = "calls code that is out of sight"
	p.notify()
	p.ifBytes(args, func(*interp.Atom) { p.note(stream.Unclear, why) })
	p.leak(args, why)
	switch {
	case known.SoundsLikeWaiting(method):
		p.note(stream.Controls, "may wait in "+method)
	case site.Flags&(ir.Fallible|ir.Opens) == ir.Fallible: // a callback that can refuse may hold up the copy
		p.note(stream.Unclear, why)
	}
}

// Skim notes what fn may do on any path, without running it.
func (p *probe) Skim(fn *ir.Func, args []interp.Value) {
	const why = "is more than zcvet can follow"
	p.ifBytes(args, func(*interp.Atom) { p.note(stream.Unclear, why) })
	p.leak(args, why)
	p.notify()
	if why := p.d.waitIn(fn, map[*ir.Func]bool{}); why != "" {
		p.note(stream.Controls, why)
	}
}

// waitIn returns how fn or a callee may wait, on any path that no setting guards, or "".
func (d *Describer) waitIn(fn *ir.Func, seen map[*ir.Func]bool) string {
	if fn == nil || seen[fn] {
		return ""
	}
	seen[fn] = true
	for _, b := range fn.Blocks {
		if b.Guard != "" {
			continue
		}
		for i := range b.Instrs {
			switch in := &b.Instrs[i]; {
			case in.Op == ir.Wait && stream.Use(in.N) == stream.Controls:
				return in.Ref.Name
			case in.Op == ir.Call && in.Flags&ir.Go == 0: // a goroutine holds nobody up
				if why := d.waitIn(ir.Lookup(d.Program, in.Ref), seen); why != "" {
					return why
				}
			}
		}
	}
	return ""
}
