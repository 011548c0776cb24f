package confirm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/wrapper"
)

// Copy records each pair of streams that can meet at one of the slice's copies.
func (r *run) Copy(site *interp.Site, name string, op stream.Op, dst, src interp.Value) {
	defer r.http.Wrote(dst)
	if site.Made.Func != r.fn { // another slice has that copy
		return
	}
	e := &ends{src: src, dst: dst}
	e.sources, e.destinations = r.describe(src, stream.Source), r.describe(dst, stream.Destination)
	common := r.sighting(site, name)
	if common == nil {
		return
	}
	r.noteFollowed(common.At, stream.Source, e.sources)
	r.noteFollowed(common.At, stream.Destination, e.destinations)
	record := func(p pair) {
		for _, framed := range r.withLengths(p.to.Stream, p.when) {
			s := *common
			s.Copy = stream.Copy{Op: op, Dst: framed, Src: p.from.Stream}
			s.Undecided = s.Undecided || r.isDoubtful(&s, e, p)
			s.Handed = s.Handed || r.isOwnFile(p.from.End())
			r.add(&s)
		}
	}
	finished := r.m.Aside(bound.Options*bound.Pairs*bound.Partners, func() { r.eachPair(e, record) })
	if !finished && r.Strict {
		common.Copy = stream.Copy{Op: op, Dst: manyCopies, Src: manyCopies}
		r.add(common)
	}
}

// isOwnFile reports whether an end is a file that the analysed module opens.
func (r *run) isOwnFile(end *stream.Stream) bool {
	return end.Kind == stream.File && end.Made.IsValid() && r.ForeignModule(end.Made.Package) == ""
}

// sighting returns all that is known of a copy but its streams, or nil if this package does not lead to it.
func (r *run) sighting(site *interp.Site, name string) *stream.Sighting {
	s := &stream.Sighting{
		Call: name, At: site.Made.Site(),
		Trial: r.trial, Undecided: r.undecided, InTransfer: r.m.InTransfer() || r.fn.Transfer,
		OwnBuffer: site.Model == known.CopyBuffer, Serves: site.Model.Serves(), Posts: site.Model == known.Post,
	}
	if in := site.Instr; in != nil && in.Op == ir.Pump {
		s.Pump = stream.Layer{Use: stream.Use(in.N), Why: in.Ref.Name}
		s.Pump.Bounded, s.Pump.Positional = in.Flags&ir.Trims != 0, in.Flags&ir.AtOffset != 0
	}
	callers := site.Trail()
	if site.Made.Unit() == r.Own {
		s.Local = s.At
		setArgs(s, site)
	} else {
		callers = r.locate(s, site)
		if !s.Local.IsValid() {
			return nil
		}
	}
	if s.Module == "" {
		s.Home = s.At
	}
	s.Callers = r.way(callers)
	for q := site.Required; q != nil; q = q.Up {
		covered := stream.Requirement{Directive: q.Directive.Site()}
		if blame := q.Blame.In(r.Own); blame != nil {
			covered.Blame = blame.At.Site()
		}
		s.Required = append(s.Required, covered)
	}
	return s
}

// setArgs says where the operands of a copy stand, if the source spells them out.
func setArgs(s *stream.Sighting, site *interp.Site) {
	if site.Flags&ir.ArgSpans == 0 {
		return
	}
	arg := func(i int) stream.Site {
		return ir.Place{Func: site.Made.Func, Span: site.Made.Span + 1 + int32(i)}.Site()
	}
	s.Args[stream.Destination] = arg(0)
	if f, _ := known.Lookup(site.Instr.Ref.Pkg, site.Instr.Ref.Name); f.SourceArg() > 0 {
		s.Args[stream.Source] = arg(f.SourceArg())
	}
}

// locate says how the user's code comes to a copy in another package: Home is the last call in the user's
// module, and Local the last in the analysed package. It returns the calls above that one.
func (r *run) locate(s *stream.Sighting, site *interp.Site) (above *interp.Trail) {
	s.Module = r.ForeignModule(s.At.Package)
	home := site.Trail()
	if home == nil { // the run has started in a dependency
		home = &interp.Trail{At: r.Graph.Nearest(r.fn, r.IsNear), Flags: ir.Handed}
	}
	s.Home, s.Handed = home.At.Site(), home.Flags&ir.Handed != 0
	if s.Module == "" {
		s.Entrance = r.Entrance(site.Made, home).Site()
	} else {
		s.Entrance = r.Entrance(home.At, home).Site()
	}
	if fn := home.Callee; fn != nil {
		s.Callee = stream.Func{Package: fn.Unit().Path, Name: fn.Name, Display: displayName(fn), Foreign: !r.IsNear(fn.Unit())}
	} else {
		s.Callee = stream.Func{Package: s.At.Package, Name: r.fn.Name, Display: displayName(r.fn), Foreign: s.Module != ""}
	}
	local := home.In(r.Own)
	if local == nil {
		local = &interp.Trail{At: r.local(r.fn)}
	}
	s.Local = local.At.Site()
	if !s.Local.IsValid() {
		s.Local = r.wholePackage().Site()
	}
	return local.Up
}

// way returns the calls on a trail that are in the analysed package.
func (c *confirmer) way(via *interp.Trail) *stream.Way {
	via = via.In(c.Own)
	if via != nil && c.ways[via] == nil {
		c.ways[via] = &stream.Way{At: via.At.Site(), Up: c.way(via.Up)}
	}
	return c.ways[via]
}

// add records a sighting, unless it is a repeat or of no interest.
func (r *run) add(s *stream.Sighting) {
	// Another package's copy is its own business, unless it has two real ends or gets a stream from here.
	passed := func(part *stream.Stream) bool { return part.PutOn.IsValid() && part.PutOn != s.Local }
	hasEnds := s.Src.End().Kind > stream.Memory && s.Dst.End().Kind > stream.Memory
	getsStream := s.Src.Find(passed) != nil || s.Dst.Find(passed) != nil
	isOfInterest := isPinned(s) || hasEnds || getsStream
	if s.At != s.Local && !isOfInterest {
		return
	}
	s.Strict, s.Open = r.Strict, r.open
	s.Undecided = s.Undecided && !r.Strict // all that a strict run sees is only possible
	// Callers are part of the key, since a fix must see each way to the copy.
	key := sightingKey{
		at: s.At, local: s.Local, trial: s.Trial, undecided: s.Undecided, open: s.Open && r.Strict,
		required: fmt.Sprint(s.Required), src: fingerprint(s.Src), dst: fingerprint(s.Dst),
	}
	if r.Strict {
		key.src, key.dst = key.src+wrapper.Behaviour(s.Src), key.dst+wrapper.Behaviour(s.Dst)
	}
	for i, call := 0, s.Callers; i < len(key.callers) && call != nil; i, call = i+1, call.Up {
		key.callers[i] = call.At
	}
	if !r.seen[key] {
		r.seen[key] = true
		r.Sightings = append(r.Sightings, s)
	}
}

// A sightingKey is the same for two sightings that no later stage would tell apart.
type sightingKey struct {
	at, local          stream.Site
	callers            [bound.Callers]stream.Site
	trial, undecided   bool
	open               bool
	required, src, dst string
}

// displayName returns a function's name as its callers know it: without a receiver that they cannot name.
func displayName(fn *ir.Func) string {
	name, _, _ := strings.Cut(fn.Name, "$")
	if _, method, ok := strings.Cut(name, "."); ok && !fn.Exported && !fn.Literal {
		return fn.Unit().Name + "'s " + method
	}
	return fn.Unit().Name + "." + name
}

// fingerprint tells streams apart.
func fingerprint(s *stream.Stream) string {
	var b strings.Builder
	for ; s != nil; s = s.Inner {
		fmt.Fprintf(&b, "%d %s %d %t %t %d ", s.Kind, s.Name, s.Kinds, s.Open, s.Small, s.Length)
		fmt.Fprintf(&b, "%d %d %d %d;", s.Made.Line, s.Made.Offset, s.PutOn.Source, s.PutOn.Offset)
		if s.Layer != nil {
			fmt.Fprint(&b, s.Layer.Use)
		}
	}
	return b.String()
}

// dropRuledOut drops what is assumed of a copy's ResponseWriter, if every server in sight
// that reaches it rules out the kernel by its connections, as TLS and a rate limit do.
func (c *confirmer) dropRuledOut() {
	isNeeded := func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Use.Needed() }
	ruledOut := map[stream.Site]bool{}
	for _, s := range c.Sightings {
		if w := s.Dst.HTTP(); w != nil && !w.Open {
			was, seen := ruledOut[s.At]
			rulesOut := w.End().Kind == stream.Memory || w.Find(isNeeded) != nil
			ruledOut[s.At] = rulesOut && (was || !seen)
		}
	}
	c.Sightings = slices.DeleteFunc(c.Sightings, func(s *stream.Sighting) bool {
		w := s.Dst.HTTP()
		return w != nil && w.Open && ruledOut[s.At]
	})
}
