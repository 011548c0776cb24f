// Package fix plans the repairs of findings, as edits to the source.
//
// A copy can be mended in three ways, which are tried in this order:
//
//  1. Plainly, with the standard library alone: drop a wrapper, merge two limits, put io.Copy
//     in the place of a loop, or add a method that forwards (plain.go). That gives the whole copy to
//     the kernel, so it is safe only where all that could notice is in one function (evident.go).
//  2. By package zerocopy: each wrapper opts in, and the call changes (optin.go). The wrappers'
//     own code keeps running, so all that must be understood of it is what it does with the
//     count, and when it needs the bytes. Package body reads that.
//  3. Plainly all the same, or by a Content-Length or an http.Dir. These always have a [Risk].
//
// Each way takes the obstacles out of the copy's description too, and counts only if the
// simulator then finds a kernel path. What cannot be written is a [Refusal].
package fix

import (
	"cmp"
	"slices"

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
	p := newPlanner(src, version, copies)
	repairs := make([]Repair, len(findings))
	safe, best, plain := make([]plan, len(findings)), make([]plan, len(findings)), make([]plan, len(findings))
	for i, f := range findings {
		repairs[i].Refusal = Unplanned(f)
		if repairs[i].Refusal == nil {
			safe[i], best[i], plain[i], repairs[i].Refusal = p.plan(f)
		}
	}
	// Each kind is laid out as a whole, since its fixes must not get in each other's way.
	safeFixes, bestFixes, plainFixes := p.layOut(safe), p.layOut(best), p.layOut(plain)
	for i := range repairs {
		r := &repairs[i]
		r.Safe, r.Best, r.Plain = safeFixes[i], bestFixes[i], plainFixes[i]
		if r.Safe == nil && r.Best == nil {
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
		if slices.ContainsFunc(f.Evidence, blocksReply) {
			return Framework.Of("the writer")
		}
		return Dependency.Of("the function that copies")
	}
	return OtherCheck.Refuse()
}

func blocksReply(e check.Evidence) bool {
	isWriter := func(b dispatch.Blocker) bool { return b.Side == stream.Destination }
	return e.Dst.HTTP() != nil && slices.ContainsFunc(e.Loss.Blockers, isWriter)
}

// An offer is what one way of mending has for the copies at one call or loop.
type offer struct{ safe, all plan }

func (o *offer) add(pl plan) {
	o.all = append(o.all, pl...)
	if len(pl.risks()) == 0 {
		o.safe = append(o.safe, pl...)
	}
}

// plan returns the plans for a finding, as the fields of a [Repair] have them. Each call or
// loop that it spoils is mended in the first way that brings some copy there to the kernel.
func (p *planner) plan(f *check.Finding) (safe, best, plain plan, no *Refusal) {
	for _, evidence := range groupBySite(f.Evidence) {
		var plainly, byZeroCopy offer
		for _, e := range evidence {
			first, noPlain := p.try(p.plainly, f, e)
			second, noZeroCopy := p.try(p.byZeroCopy, f, e)
			plainly.add(first)
			byZeroCopy.add(second)
			if no == nil && first == nil && second == nil {
				no = p.explain(e, noPlain, noZeroCopy)
			}
		}
		switch {
		case plainly.safe != nil:
			safe, best = append(safe, plainly.safe...), append(best, plainly.safe...)
		case byZeroCopy.all != nil:
			safe, best = append(safe, byZeroCopy.safe...), append(best, byZeroCopy.all...)
			plain = append(plain, plainly.all...)
		default:
			best = append(best, plainly.all...)
		}
	}
	if best == nil {
		return nil, nil, nil, cmp.Or(no, NoCopy.Refuse())
	}
	return safe, best, plain, nil
}

// groupBySite returns the evidence for each call or loop, in the order in which they first come.
func groupBySite(all []check.Evidence) (groups [][]check.Evidence) {
	index := map[stream.Site]int{}
	for _, e := range all {
		if _, ok := index[e.At]; !ok {
			index[e.At], groups = len(groups), append(groups, nil)
		}
		groups[index[e.At]] = append(groups[index[e.At]], e)
	}
	return groups
}

// try returns the plan that one way has for a copy of f, unless the host cannot carry it out.
func (p *planner) try(way func(check.Evidence) (plan, *Refusal), f *check.Finding, e check.Evidence) (plan, *Refusal) {
	pl, no := way(e)
	isElsewhere := func(e edit.Edit) bool { return p.fileAt(e.Pos) != p.fileOf(f.At) }
	for _, c := range pl {
		if p.src.ZeroCopy == nil && slices.ContainsFunc(c.Edits, isElsewhere) {
			return nil, Elsewhere.Refuse()
		}
	}
	return pl, no
}

// explain returns the most telling reason that a copy has no fix: an obstacle that no way can get past, if there is one.
func (p *planner) explain(e check.Evidence, noPlain, noZeroCopy *Refusal) *Refusal {
	for _, b := range e.Loss.Blockers {
		layer := b.Layer.Layer
		if isUsers := layer == nil || layer.Module == "" && !layer.Std; isUsers {
			continue
		}
		if _, no := p.typeOf(b.Layer); no.Reason != NoGain {
			return no
		}
		// A bufio.Reader is passed by the wrapper above it, so that one's reason is the better.
		if d, _ := p.unblock(e.Sighting, b); d.no != nil && !isBuffer(b.Layer) {
			return d.no
		}
	}
	// The obstacles are the user's. A dependency's writer that was not blamed above has a ReadFrom:
	// it stops only zerocopy, and so what stops the plain fix is the better reason.
	if noZeroCopy.Reason == NoGain || noZeroCopy.Reason == Framework {
		return noPlain
	}
	return noZeroCopy
}

// finish adds the length that a copy may lack, and returns the plan if the copy, as it is after that, is the kernel's.
func (p *planner) finish(pl plan, s *stream.Sighting, after stream.Copy) (plan, *Refusal) {
	if message := after.Dst.HTTP(); message != nil && message.Length != stream.LengthSet {
		// A length that is in doubt is taken to be there if the code shows who sets it.
		isDeclared := s.Serves || p.mentionsLength(s.At)
		if message.Length == stream.LengthMissing || !isDeclared {
			if no := pl.add(p.setLength(s)); no != nil {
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
