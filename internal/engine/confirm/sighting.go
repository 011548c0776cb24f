package confirm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/wrapper"
)

// Copy records each pair of streams that can meet at one of the slice's copies.
func (r *run) Copy(site *interp.Site, name string, op stream.Op, dst, src interp.Value) {
	defer r.http.Wrote(dst)
	if site.Made.Func != r.fn {
		return
	}
	sources, destinations := r.describe(src, stream.Source), r.describe(dst, stream.Destination)
	many := len(sources)*len(destinations) > bound.Pairs && !r.Strict
	if many {
		wrapper.SortPlainestFirst(sources)
		wrapper.SortPlainestFirst(destinations)
	}
	common := r.sighting(site, name)
	if common == nil {
		return
	}
	r.noteFollowed(common.At, stream.Source, sources)
	r.noteFollowed(common.At, stream.Destination, destinations)
	finished := r.m.Aside(bound.Options*bound.Pairs*bound.Partners, func() {
		partners := make([]int, len(destinations))
		for _, from := range sources {
			met := 0
			for j, to := range destinations {
				when := r.m.Conds.And(from.When, to.When)
				bothAreListed := many && met >= bound.Partners && partners[j] >= bound.Partners
				if when == cond.Never || bothAreListed {
					continue
				}
				met, partners[j] = met+1, partners[j]+1
				for _, framed := range r.withLengths(to.Stream, when) {
					s := *common
					s.Undecided = s.Undecided || isGuess(src, from) || isGuess(dst, to) || standsInForEmbedded(from, sources) ||
						mayBeScreenedOut(op, from, to) ||
						to.Kind == stream.Wrapper && r.http.Undecided(when) ||
						to.Kind == stream.Request && s.Module != "" && from.Supplied // an SDK sends all its requests from one place
					s.Handed = s.Handed || r.isOwnFile(from.End())
					s.Copy = stream.Copy{Op: op, Dst: framed, Src: from.Stream}
					r.add(&s)
				}
			}
		}
	})
	if !finished && r.Strict {
		common.Copy = stream.Copy{Op: op, Dst: manyCopies, Src: manyCopies}
		r.add(common)
	}
}

// isGuess reports whether one, which v may be, is too doubtful for a finding. The graph merges
// the instances of a wrapper, and so cannot tell what is left when the program takes one off.
func isGuess(v interp.Value, one wrapper.Description) bool {
	isUnwrapped := func(a *interp.Atom) bool { return a.Unwrapped }
	return one.Unusual || one.Supplied && one.Inner != nil && v.Any(isUnwrapped)
}

// mayBeScreenedOut reports whether a copy is the last step of the program's own dispatch, which the run has not followed:
//
//	if isSocket(src) { return dst.ReadFrom(src) }
//	return loop(dst, src)
//
// Past a bound, a run loses what isSocket has said. It then shows nothing of which wrappers get to ReadFrom.
func mayBeScreenedOut(op stream.Op, from, to wrapper.Description) bool {
	switch op {
	case stream.ReadFrom:
		return from.Unscreened
	case stream.WriteTo:
		return to.Unscreened
	}
	return false
}

// standsInForEmbedded reports whether a source is a file on disk where the same copy may also get one that is compiled in.
// A release sends that one, and the disk is for whoever edits the pages.
func standsInForEmbedded(source wrapper.Description, all []wrapper.Description) bool {
	isEmbedded := func(one wrapper.Description) bool { return !one.Supplied && one.End().Type == known.MemoryFile }
	return source.End().Kind == stream.File && slices.ContainsFunc(all, isEmbedded)
}

// isOwnFile reports whether an end is a file that the analysed module opens.
func (r *run) isOwnFile(end *stream.Stream) bool {
	return end.Kind == stream.File && end.Made.IsValid() && r.ForeignModule(end.Made.Package) == ""
}

var manyCopies = &stream.Stream{Name: bound.Reached("the copies of its function take more than %d steps", bound.SliceSteps), CutShort: true}

var keptEnd = &stream.Stream{Name: "a dependency keeps it in a package variable, where calls that zcvet does not follow may wrap it"}

// describe returns what one end of a copy can be. A run that is far past its limit
// admits no call, but may be in a function with thousands of copies.
func (r *run) describe(v interp.Value, side stream.Side) []wrapper.Description {
	if r.m.Steps > r.limit+bound.SliceSteps {
		r.doubtful = true
		return []wrapper.Description{{Stream: manyCopies, When: r.m.Path}}
	}
	all := r.describer.Describe(v, side)
	if !r.Strict {
		return all
	}
	for _, one := range all {
		if one.Find(func(s *stream.Stream) bool { return r.kept[s.Made] }) != nil {
			return append(all, wrapper.Description{Stream: keptEnd, When: r.m.Path})
		}
		if one.Find(r.isOverwritten) != nil {
			return append(all, wrapper.Description{Stream: overwrittenEnd, When: r.m.Path})
		}
	}
	return all
}

var overwrittenEnd = &stream.Stream{Name: "the program overwrites a value of its type through a pointer"}

// isOverwritten reports whether s is a standard layer or an end that may no longer be what it was made as.
func (r *run) isOverwritten(s *stream.Stream) bool {
	if s.Inner != nil {
		return r.Graph.IsOverwritten(s.Type)
	}
	kinds := s.Kinds
	if s.Kind != stream.Open {
		kinds = []stream.Kind{s.Kind}
	}
	return slices.ContainsFunc(kinds, func(kind stream.Kind) bool {
		return kind > stream.Memory && r.Graph.IsOverwritten(known.TypeOf(kind))
	})
}

// withLengths returns s once for each state that the length of its message can be in.
func (r *run) withLengths(s *stream.Stream, when cond.Cond) (all []*stream.Stream) {
	if s.HTTP() == nil {
		return []*stream.Stream{s}
	}
	lengths := r.http.Lengths(when)
	if r.http.MayUnframeAside(s) {
		lengths = []stream.Length{stream.LengthUnknown}
	}
	for _, length := range lengths {
		all = append(all, s.Rebuild(func(was, now *stream.Stream) *stream.Stream {
			if was == s.HTTP() {
				now.Length = length
			}
			return now
		}))
	}
	return all
}

// sighting returns all that is known of a copy but its streams, or nil if this package does not lead to it.
func (r *run) sighting(site *interp.Site, name string) *stream.Sighting {
	s := &stream.Sighting{
		Call: name, At: site.Made.Site(),
		Trial: r.trial, Undecided: r.undecided, InTransfer: r.m.InTransfer() || r.fn.Transfer,
	}
	s.OwnBuffer, s.Serves, s.Posts = site.Model == known.CopyBuffer, site.Model.Serves(), site.Model == known.Post
	if in := site.Instr; in != nil && in.Op == ir.Pump {
		s.Pump = stream.Layer{Use: stream.Use(in.N), Why: in.Ref.Name, Bounded: in.Flags&ir.Trims != 0, Positional: in.Flags&ir.AtOffset != 0}
	}
	via := site.Trail()
	if s.Local = s.At; site.Made.Unit() != r.Own {
		s.Module = r.ForeignModule(s.At.Package)
		if via == nil {
			via = &interp.Trail{At: r.Graph.Nearest(r.fn, r.IsNear), Flags: ir.Handed}
		}
		s.Home, s.Handed = via.At.Site(), via.Flags&ir.Handed != 0
		if s.Module == "" {
			s.Entrance = r.Entrance(site.Made, via).Site()
		} else {
			s.Entrance = r.Entrance(via.At, via).Site()
		}
		if fn := via.Callee; fn != nil {
			s.Callee = stream.Func{Package: fn.Unit().Path, Name: fn.Name, Display: displayName(fn), Foreign: !r.IsNear(fn.Unit())}
		} else {
			s.Callee = stream.Func{Package: s.At.Package, Name: r.fn.Name, Display: displayName(r.fn), Foreign: s.Module != ""}
		}
		if via = via.In(r.Own); via == nil {
			via = &interp.Trail{At: r.local(r.fn)}
		}
		if s.Local, via = via.At.Site(), via.Up; !s.Local.IsValid() {
			s.Local = r.wholePackage().Site()
		}
		if !s.Local.IsValid() {
			return nil
		}
	} else if site.Flags&ir.ArgSpans != 0 {
		f, _ := known.Lookup(site.Instr.Ref.Pkg, site.Instr.Ref.Name)
		arg := func(i int) stream.Site { return ir.Place{Func: r.fn, Span: site.Made.Span + 1 + int32(i)}.Site() }
		s.Args[stream.Destination] = arg(0)
		if i := f.SourceArg(); i > 0 {
			s.Args[stream.Source] = arg(i)
		}
	}
	if s.Module == "" {
		s.Home = s.At
	}
	s.Callers = r.way(via)
	for q := site.Required; q != nil; q = q.Up {
		covered := stream.Requirement{Directive: q.Directive.Site()}
		if blame := q.Blame.In(r.Own); blame != nil {
			covered.Blame = blame.At.Site()
		}
		s.Required = append(s.Required, covered)
	}
	return s
}

// way returns the calls on a trail that are in the analysed package.
func (c *confirmer) way(via *interp.Trail) *stream.Way {
	if via = via.In(c.Own); via != nil && c.ways[via] == nil {
		c.ways[via] = &stream.Way{At: via.At.Site(), Up: c.way(via.Up)}
	}
	return c.ways[via]
}

func (r *run) add(s *stream.Sighting) {
	// Another package's copy is its own business, unless it has two real ends or gets a stream from here.
	passed := func(part *stream.Stream) bool { return part.PutOn.IsValid() && part.PutOn != s.Local }
	real := s.Src.End().Kind > stream.Memory && s.Dst.End().Kind > stream.Memory
	getsStream := s.Src.Find(passed) != nil || s.Dst.Find(passed) != nil
	isOfInterest := isPinned(s) || real || getsStream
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

type sightingKey struct {
	at, local          stream.Site
	callers            [3]stream.Site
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
		fmt.Fprintf(&b, "%d %s %d %d %d %d %d %t %t %d;", s.Kind, s.Name, s.Made.Line, s.Made.Offset, s.PutOn.Source, s.PutOn.Offset, s.Kinds, s.Open, s.Small, s.Length)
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
			ruledOut[s.At] = (was || !seen) && rulesOut
		}
	}
	c.Sightings = slices.DeleteFunc(c.Sightings, func(s *stream.Sighting) bool {
		w := s.Dst.HTTP()
		return w != nil && w.Open && ruledOut[s.At]
	})
}
