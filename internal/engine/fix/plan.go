// Package fix plans the repairs of findings, as edits to the source.
//
// A copy can be mended in three ways, which are tried in this order:
//
//  1. Plainly, with the standard library alone: drop a wrapper, merge two limits, put io.Copy
//     in the place of a loop, or add a method that forwards. That gives the whole copy to the
//     kernel, so it is safe only where all that could notice is in one function (evident.go).
//  2. By package zerocopy: each wrapper opts in, and the call changes (optin.go, move.go). The
//     wrappers' own code keeps running, so all that must be understood of it is what it does
//     with the count, and when it needs the bytes (slice.go).
//  3. Plainly all the same, or by a Content-Length or an http.Dir. These always have a [Risk].
//
// Each way takes the obstacles out of the copy's description too, and counts only if the
// simulator then finds a kernel path. What cannot be written is a [Refusal].
package fix

import (
	"cmp"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Fix is the edits that mend one finding.
type Fix struct {
	analysis.SuggestedFix
	Risk    string   // what it may change; empty if it is safe
	Imports []string // the packages that its code names
}

// A Repair is what can be done about a finding. The fixes in one field can be applied together, and so can any subset of them.
type Repair struct {
	Safe    *Fix
	Best    *Fix     // Safe, or else one with a risk
	Plain   *Fix     // one without package zerocopy, if Best needs that
	Refusal *Refusal // why there is none
}

// Plan returns a repair for each finding. copies has all that go through a wrapper or a loop, findings or not.
func Plan(src Source, version dispatch.Version, copies []*stream.Sighting, findings []*check.Finding) []Repair {
	if !slices.ContainsFunc(findings, func(f *check.Finding) bool { return Unplanned(f) == nil }) {
		src.Packages = nil // nothing will be looked up
	}
	p := newPlanner(src, version, copies)
	repairs := make([]Repair, len(findings))
	safe, best, plain := make([]plan, len(findings)), make([]plan, len(findings)), make([]plan, len(findings))
	for i, f := range findings {
		if repairs[i].Refusal = Unplanned(f); repairs[i].Refusal == nil {
			safe[i], best[i], plain[i], repairs[i].Refusal = p.plan(f)
		}
	}
	fixes := [...][]*Fix{p.layOut(safe), p.layOut(best), p.layOut(plain)}
	for i := range repairs {
		r := &repairs[i]
		if r.Safe, r.Best, r.Plain = fixes[0][i], fixes[1][i], fixes[2][i]; r.Best == nil && r.Safe == nil {
			r.Refusal = cmp.Or(r.Refusal, Overlaps.Refuse())
		}
	}
	return repairs
}

// Unplanned returns the refusal of a finding whose check has no fixes, or nil.
func Unplanned(f *check.Finding) *Refusal {
	switch f.Check {
	case check.Hidden, check.Loop, check.Chunked:
		return nil
	case check.Needed:
		return NeedsBytes.Refuse()
	case check.Possible:
		return NoCopy.Refuse()
	case check.Upstream:
		for _, e := range f.Evidence {
			if e.Dst.HTTP() != nil && slices.ContainsFunc(e.Loss.Blockers, func(b dispatch.Blocker) bool { return b.Side == stream.Destination }) {
				return Framework.Of("the writer")
			}
		}
		return Dependency.Of("the function that copies")
	}
	return OtherCheck.Refuse()
}

// A planner works out each remedy once.
type planner struct {
	*program
	version   dispatch.Version
	bySite    map[stream.Site][]*stream.Sighting
	byType    map[typeKey][]*stream.Sighting
	byValue   map[typeKey]bool // some copy has it as a value, and not as a pointer
	decisions map[decisionKey]decision
}

type typeKey struct{ pkg, name string }

type decisionKey struct {
	kind    string
	subject any
}

func newPlanner(src Source, version dispatch.Version, copies []*stream.Sighting) *planner {
	p := &planner{
		program: index(src), version: version, decisions: map[decisionKey]decision{},
		bySite: map[stream.Site][]*stream.Sighting{}, byType: map[typeKey][]*stream.Sighting{}, byValue: map[typeKey]bool{},
	}
	for _, s := range copies {
		p.bySite[s.At] = append(p.bySite[s.At], s)
		for layer := range layers(s.Copy) {
			if layer.Layer != nil {
				name := typeKey{layer.Layer.Package, layer.Layer.TypeName}
				p.byType[name], p.byValue[name] = append(p.byType[name], s), p.byValue[name] || !strings.HasPrefix(layer.Name, "*")
			}
		}
	}
	return p
}

// layers yields all that lies over the two ends of a copy.
func layers(c stream.Copy) iter.Seq[*stream.Stream] {
	return func(yield func(*stream.Stream) bool) {
		for _, s := range []*stream.Stream{c.Src, c.Dst} {
			for ; s.Inner != nil; s = s.Inner {
				if !yield(s) {
					return
				}
			}
		}
	}
}

func nameOf(t *types.Named) typeKey { return typeKey{t.Obj().Pkg().Path(), t.Obj().Name()} }

func (p *planner) copiesAt(at stream.Site) []*stream.Sighting { return p.bySite[at] }
func (p *planner) through(t *types.Named) []*stream.Sighting  { return p.byType[nameOf(t)] }
func (p *planner) isSeenByValue(t *types.Named) bool          { return p.byValue[nameOf(t)] }

// once returns the decision on one kind of remedy for a site or a type.
func (p *planner) once(kind string, subject any, decide func() (*remedy, *Refusal)) decision {
	key := decisionKey{kind, subject}
	d, ok := p.decisions[key]
	if !ok {
		p.decisions[key] = decision{no: NoGain.Refuse()} // for a type that wraps itself
		d.remedy, d.no = decide()
		p.decisions[key] = d
	}
	return d
}

// plan returns the plans for a finding, as the fields of a [Repair] have them. Each call or
// loop that it spoils is mended in the first way that brings some copy there to the kernel.
func (p *planner) plan(f *check.Finding) (safe, best, plain plan, no *Refusal) {
	var sites []stream.Site
	for _, e := range f.Evidence {
		if !slices.Contains(sites, e.At) {
			sites = append(sites, e.At)
		}
	}
	for _, at := range sites {
		var ways [2]struct{ safe, all plan } // plainly, and by zerocopy
		for _, e := range f.Evidence {
			if e.At != at {
				continue
			}
			byPlain, noPlain := p.confine(f)(p.plainly(e))
			byZeroCopy, noZeroCopy := p.confine(f)(p.byZeroCopy(e))
			for i, pl := range []plan{byPlain, byZeroCopy} {
				if ways[i].all = append(ways[i].all, pl...); len(pl.risks()) == 0 {
					ways[i].safe = append(ways[i].safe, pl...)
				}
			}
			if no == nil && byPlain == nil && byZeroCopy == nil {
				no = p.explain(e, noPlain, noZeroCopy)
			}
		}
		switch {
		case ways[0].safe != nil:
			safe, best = append(safe, ways[0].safe...), append(best, ways[0].safe...)
		case ways[1].all != nil:
			safe, best, plain = append(safe, ways[1].safe...), append(best, ways[1].all...), append(plain, ways[0].all...)
		default:
			best = append(best, ways[0].all...)
		}
	}
	if best != nil {
		return safe, best, plain, nil
	}
	return nil, nil, nil, cmp.Or(no, NoCopy.Refuse())
}

// explain returns the most telling reason that a copy has no fix: an obstacle that no way can get past, if there is one.
func (p *planner) explain(e check.Evidence, noPlain, noZeroCopy *Refusal) *Refusal {
	for _, b := range e.Loss.Blockers {
		if l := b.Layer.Layer; l == nil || l.Module == "" && !l.Std {
			continue
		}
		if _, no := p.typeOf(b.Layer); no.Reason != NoGain {
			return no
		}
		if d, _ := p.unblock(e.Sighting, b); d.no != nil && b.Layer.Layer.Package != "bufio" {
			return d.no
		}
	}
	if noZeroCopy.Reason == NoGain || noZeroCopy.Reason == Framework {
		return noPlain // a dependency's writer that is no obstacle hands on a ReadFrom
	}
	return noZeroCopy
}

// confine returns a filter that refuses a plan which the host cannot carry out for f.
func (p *planner) confine(f *check.Finding) func(plan, *Refusal) (plan, *Refusal) {
	return func(pl plan, no *Refusal) (plan, *Refusal) {
		for _, c := range pl {
			isElsewhere := func(e edit.Edit) bool { return p.fileAt(e.Pos) != p.fileOf(f.At) }
			if p.ZeroCopy == nil && slices.ContainsFunc(c.Edits, isElsewhere) {
				return nil, Elsewhere.Refuse()
			}
		}
		return pl, no
	}
}

// finish adds the length that a copy may lack, and returns the plan if the copy, as it is after that, is the kernel's.
func (p *planner) finish(pl plan, s *stream.Sighting, after stream.Copy) (plan, *Refusal) {
	if message := after.Dst.HTTP(); message != nil && message.Length != stream.LengthSet {
		// A length that is in doubt is taken to be there if the code shows who sets it.
		isDeclared := s.Serves || p.mentionsLength(s.At)
		if message.Length == stream.LengthMissing || !isDeclared {
			if no := pl.add(p.once("length", s.At, func() (*remedy, *Refusal) { return p.setLength(s) })); no != nil {
				return nil, no
			}
		}
		after.Dst = after.Dst.Rebuild(func(was, now *stream.Stream) *stream.Stream {
			if was == message {
				now.Length = stream.LengthSet
			}
			return now
		})
	}
	if len(pl) == 0 || p.version.Simulate(after).Outcome != dispatch.Kernel {
		return nil, NoGain.Refuse()
	}
	return pl, nil
}
