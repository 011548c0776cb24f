package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// copy records each pair of streams that can meet at a copy.
func (r *run) copy(site *callSite, name string, op stream.Op, dst, src value) {
	p := r.probe
	if p != nil && p.holes == nil { // within a Read or Write
		p.touch(r, dst)
		p.touch(r, src)
		return
	}
	if r.quiet {
		return
	}
	pairs := 0
	r.describe(src, stream.Source, func(from *stream.Stream) {
		r.describe(dst, stream.Destination, func(to *stream.Stream) {
			c := stream.Copy{Op: op, Dst: to, Src: from}
			switch pairs++; {
			case p != nil:
				p.branch(r, site, c)
			case pairs <= 2*maxOptions:
				r.sight(site, name, c)
			case pairs == 2*maxOptions+1:
				r.sight(site, name, unknownCopy(r.tooMany.text))
			}
		})
	})
	if p == nil {
		r.markSent(dst)
	}
}

func unknownCopy(why string) stream.Copy {
	return stream.Copy{Dst: &stream.Stream{Name: why}, Src: &stream.Stream{Name: why}}
}

func (r *run) sight(site *callSite, name string, c stream.Copy) {
	own, via := site.made.unit == r.own, site.via
	if !own && site.credit != nil && !site.made.isValid() {
		via = site.credit
	}
	if !own && via == nil {
		return
	}
	s := &stream.Sighting{Copy: c, Call: name, At: site.made.site(), OwnBuffer: name == "io.CopyBuffer", Trial: r.trial}
	if s.Local = s.At; !own {
		if site.required == nil && !r.concerns(c, via) {
			return // another package's own business
		}
		s.Local, s.Handed, s.Module = via.at.site(), via.flags&ir.Handed != 0, r.foreignModule(s.At.Package)
		s.Joined = via.flags&ir.Joins != 0
		if fn := via.callee; fn != nil {
			u := fn.Unit()
			s.Callee = stream.Func{Package: u.Path, Name: fn.Name, Display: displayName(fn), Foreign: u.Module != r.own.Module}
		}
		via = via.up
	} else if site.flags&ir.ArgSpans != 0 {
		arg := func(i int32) stream.Site { return place{r.own, site.made.span + 1 + i}.site() }
		s.Args[stream.Destination] = arg(0)
		if strings.HasPrefix(name, "io.") {
			s.Args[stream.Source] = arg(1)
		} else if name == "http.ServeContent" {
			s.Args[stream.Source] = arg(4)
		}
	}
	for ; via != nil; via = via.up {
		s.Callers = append(s.Callers, via.at.site())
	}
	for f := r.top; f != nil; f = f.caller {
		s.InTransfer = s.InTransfer || f.fn.Transfer
	}
	for q := site.required; q != nil; q = q.up {
		covered := stream.Requirement{Directive: q.directive.site()}
		if q.blame != nil {
			covered.Blame = q.blame.at.site()
		}
		s.Required = append(s.Required, covered)
	}
	// Callers are part of the key, since a fix must see each way to the copy.
	key := fmt.Sprint(s.At, s.Local, s.Callers[:min(len(s.Callers), 3)], s.Required, s.Trial, fingerprint(c.Src), fingerprint(c.Dst))
	if !r.seen[key] {
		r.seen[key] = true
		r.Sightings = append(r.Sightings, s)
	}
}

// displayName returns a function's name as its callers know it: without a receiver that they cannot name.
func displayName(fn *ir.Func) string {
	name, _, _ := strings.Cut(fn.Name, "$")
	if _, method, ok := strings.Cut(name, "."); ok && !fn.Exported && !fn.Literal {
		return fn.Unit().Name + "'s " + method
	}
	return fn.Unit().Name + "." + name
}

// concerns reports whether a copy in another package is of interest to the call via that leads to it.
func (r *run) concerns(c stream.Copy, via *trail) bool {
	passed := func(s *stream.Stream) bool { return s.PutOn.IsValid() && s.PutOn != via.at.site() }
	return c.Src.End().Kind > stream.Memory && c.Dst.End().Kind > stream.Memory || c.Src.Find(passed) != nil || c.Dst.Find(passed) != nil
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

// An escape is a wrapper that leaves for code out of sight.
type escape struct {
	stream.Escape
	returnedBy *ir.Func // the entry point, if it is among its results
}

// escape records the wrappers in v, which leaves at a call or by a return.
func (r *run) escape(v value, at place, returnedBy *ir.Func) {
	if !r.Options.Escapes || r.quiet || r.trial || r.path == cond.Never {
		return
	}
	r.each(v, func(a *atom) {
		if a.kind != box {
			return
		}
		for _, side := range []stream.Side{stream.Source, stream.Destination} {
			if !a.has(side.Basic()) {
				continue
			}
			r.describe(a.value(), side, func(s *stream.Stream) {
				if key := fmt.Sprintf("%v %s %p", side, fingerprint(s), returnedBy); s.Inner != nil && !r.seen[key] {
					r.seen[key] = true
					e := stream.Escape{Side: side, Stream: s, Served: a.has("Stat") && a.has("Seek"), At: at.site()}
					r.escapes = append(r.escapes, escape{e, returnedBy})
				}
			})
		}
	})
}

// keepEscapes leaves out what an unexported function returns, if its callers
// turned out to be in sight. It was run by itself only to look up a field.
func (m *machine) keepEscapes() {
	for _, e := range m.escapes {
		if fn := e.returnedBy; fn == nil || fn.Exported || !m.hasCaller[fn] {
			m.Result.Escapes = append(m.Result.Escapes, e.Escape)
		}
	}
}

// describeReceiver records the type that the WriteTo or ReadFrom fn belongs to.
func (r *run) describeReceiver(fn *ir.Func) {
	side := stream.Source
	if strings.HasSuffix(fn.Name, stream.Destination.Transfer()) {
		side = stream.Destination
	}
	if receiver := r.boxAtom(&atom{open: true}, fn.Unit().Types[fn.Params[0]], origin{}); receiver.has(side.Basic()) {
		r.describe(receiver.value(), side, func(s *stream.Stream) {
			r.Wrappers = append(r.Wrappers, stream.Escape{Side: side, Stream: s})
		})
	}
}

// dropServedByTLS drops what is assumed of a copy's ResponseWriter, if every server in sight that reaches it uses TLS.
func (m *machine) dropServedByTLS() {
	onlyTLS := map[stream.Site]bool{}
	for _, s := range m.Sightings {
		if w := s.Dst.HTTP(); w != nil && !w.Open {
			was, seen := onlyTLS[s.Local]
			onlyTLS[s.Local] = (was || !seen) && w.Inner.Kind == stream.Memory
		}
	}
	m.Sightings = slices.DeleteFunc(m.Sightings, func(s *stream.Sighting) bool {
		w := s.Dst.HTTP()
		return w != nil && w.Open && onlyTLS[s.Local]
	})
}
