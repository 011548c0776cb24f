package wrapper

import (
	"slices"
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
	uses    [stream.Unclear + 1]use
	cancels bool
	handsOn bool   // it gives the bytes to a function that is not followed
	guard   string // the setting that turns on what it does Rarely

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
	trimmed bool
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

func (p *probe) note(what stream.Use, why string) {
	if guard := p.d.Guard(); guard != "" && what == stream.Controls {
		what, p.guard = stream.Rarely, guard
	}
	if what == stream.Needs && p.d.IsForUnusualReply() {
		what = stream.Sometimes
	}
	u := &p.uses[what]
	if u.when = p.d.Conds.Or(u.when, p.d.Path); u.why == "" {
		u.why = why
	}
}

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
	case "Read", "Write", "ReadAt", "WriteAt":
		side := stream.Source
		if name[0] == 'W' {
			side = stream.Destination
		}
		if !p.ifBytes(args, func(b *interp.Atom) {
			if p.d.IsForUnusualReply() {
				p.note(stream.Sometimes, "sends the bytes elsewhere on some branches")
				return
			}
			for _, o := range p.d.Add(nil, p.d.Path, receiver) {
				p.forwards = append(p.forwards, forward{o, side, b.Inexact})
			}
		}) {
			p.touch(receiver)
		}
		return true
	case "WriteHeader", "Header":
		return !receiver.Any(func(a *interp.Atom) bool { return len(p.d.wrappers) > 0 && a == p.d.wrappers[len(p.d.wrappers)-1] })
	}
	return p.control(name, receiver)
}

// control notes a method that holds up a copy, and reports whether name is one.
func (p *probe) control(name string, receiver interp.Value) bool {
	maySteer := name == "Flush" || name == "Sync" || name == "Seek" || name == "Close" && p.side == stream.Destination
	switch {
	case known.SetsDeadline(name):
		p.note(stream.Renews, "sets a deadline")
	case !maySteer:
		return false
	case receiver.Any(func(a *interp.Atom) bool { return a.Has("EnableFullDuplex") || a.IsUnknown() && name == "Flush" }):
		p.note(stream.Controls, steers)
	default: // it matters only if that turns out to be the wrapped stream, and not a log
		p.steered = p.d.Add(p.steered, p.d.Path, receiver)
	}
	return true
}

const steers = "flushes, seeks or closes between calls"

func (p *probe) touch(v interp.Value) { p.touched = p.d.Add(p.touched, p.d.Path, v) }

func (p *probe) Enter(fn *ir.Func) {
	if !fn.Detailed {
		p.notify()
	}
}

func (p *probe) Opaque(site *interp.Site, ref ir.Ref, args []interp.Value) {
	std := site.Flags&ir.Std != 0
	if site.Instr == nil || site.Instr.Op != ir.Opaque { // lowering has not seen which function it is
		if index := p.d.Program.Index(ref.Pkg); index != nil && ir.Has(index.Waits, ref.Name) || known.Waits(ref.Pkg, ref.Name) {
			p.note(known.WaitUse(ref), known.WaitReason(ref))
		} else if !std {
			p.notify()
		}
	}
	p.handsOn = p.ifBytes(args, func(*interp.Atom) { p.note(stream.Needs, "passes the bytes to "+ref.Short()) }) || p.handsOn
	_, method, isMethod := strings.Cut(ref.Name, ".")
	p.control(method, interp.Nth(args, 0))
	if method == "Fd" || method == "File" || !std {
		p.leak(args, "passes its stream to "+ref.Short())
	}
	if !isMethod || slices.ContainsFunc([]string{"Read", "Write", "Peek", "Discard"}, func(verb string) bool { return strings.HasPrefix(method, verb) }) {
		for _, arg := range args {
			p.touch(arg)
		}
	}
}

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
		for i := 0; i < len(b.Instrs) && b.Guard == ""; i++ {
			if in := &b.Instrs[i]; in.Op == ir.Wait && stream.Use(in.N) == stream.Controls {
				return in.Ref.Name
			} else if in.Op == ir.Call && in.Flags&ir.Go == 0 {
				if why := d.waitIn(ir.Lookup(d.Program, in.Ref), seen); why != "" {
					return why
				}
			}
		}
	}
	return ""
}
