package remedy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Plan is all that one finding's fix must do, or why it has none.
type Plan struct {
	Finding  *check.Finding
	Remedies []*Remedy
	Risks    Risk
	Refusal  *Refusal
}

// Title says what the plan does.
func (pl *Plan) Title() string {
	const most = 4
	var titles []string
	for _, r := range pl.Remedies {
		if !slices.Contains(titles, r.Title) {
			titles = append(titles, r.Title)
		}
	}
	if len(titles) > most {
		titles = append(titles[:most-1], "more")
	}
	text := strings.Join(titles, ", and ")
	return strings.ToUpper(text[:1]) + text[1:]
}

// Refuse takes back a plan.
func (pl *Plan) Refuse(no *Refusal) { *pl = Plan{Finding: pl.Finding, Refusal: no} }

// A Planner plans the fixes of a package or a module. It works out each remedy once.
type Planner struct {
	source    Source
	version   dispatch.Version
	confined  bool
	sightings sightings
	remedies  map[any]decision
}

type decision struct {
	remedy *Remedy
	no     *Refusal
}

// NewPlanner returns a planner that holds its remedies against some copies. A
// confined one edits only the file of each finding, as most hosts demand.
func NewPlanner(source Source, version dispatch.Version, copies []*stream.Sighting, confined bool) *Planner {
	p := &Planner{source: source, version: version, confined: confined, remedies: map[any]decision{}}
	p.sightings = p.index(copies)
	return p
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
		return Dependency.Of("the code that copies")
	}
	return OtherCheck.Refuse()
}

// Plan returns a plan for each finding. Any subset of them can be carried out.
// Without unsafe, a finding whose repairs all have risks gets an empty plan.
func (p *Planner) Plan(findings []*check.Finding, unsafe bool) []*Plan {
	plans := make([]*Plan, len(findings))
	for i, f := range findings {
		plans[i] = &Plan{Finding: f}
		if no := p.fill(plans[i], unsafe); no != nil {
			plans[i].Refuse(no)
		}
	}
	// Remedies that are harmless one by one may harm a copy together.
	all := RemediesOf(plans...)
	together := changeOf(all...)
	for _, r := range all {
		risks, no := p.harms(together, r)
		for _, pl := range plans {
			switch {
			case !slices.Contains(pl.Remedies, r):
			case no != nil || risks != 0 && !unsafe:
				pl.Refuse(no)
			default:
				pl.Risks |= risks
			}
		}
	}
	return plans
}

// RemediesOf lists each remedy of the plans once, in order.
func RemediesOf(plans ...*Plan) []*Remedy {
	var all []*Remedy
	seen := map[*Remedy]bool{}
	for _, pl := range plans {
		for _, r := range pl.Remedies {
			if !seen[r] {
				seen[r], all = true, append(all, r)
			}
		}
	}
	return all
}

// fill finds the remedies for the copies that a finding is about.
func (p *Planner) fill(pl *Plan, unsafe bool) *Refusal {
	if no := Unplanned(pl.Finding); no != nil {
		return no
	}
	evidence := pl.Finding.Evidence
	for _, e := range evidence {
		if _, no := p.source.Surroundings(e.Sighting); no != nil {
			return no
		}
	}
	var first *Refusal
	_, file := p.source.Locate(pl.Finding.At)
	lost, mends := map[stream.Site]bool{}, make([]*Plan, len(evidence))
	for i, e := range evidence {
		if mends[i] = p.mend(e, file); mends[i].Refusal == nil && (unsafe || mends[i].Risks == 0) {
			continue
		}
		// A safe fix mends the whole finding. But a server's wrapper lies under
		// many replies, and one that is lost for another reason does not speak for the rest.
		if !unsafe && (e.Dst.HTTP() == nil || e.Blocker.Side != stream.Destination) {
			return nil
		}
		first, lost[e.Local], mends[i] = cmp.Or(first, mends[i].Refusal), !unsafe, nil
	}
	for i, e := range evidence {
		if mends[i] != nil && !lost[e.Local] {
			pl.Remedies, pl.Risks = RemediesOf(pl, mends[i]), pl.Risks|mends[i].Risks
		}
	}
	if len(pl.Remedies) > 0 || !unsafe {
		return nil
	}
	return cmp.Or(first, NoCopy.Refuse())
}

// maxChoices bounds the combinations of remedies that are tried for one copy.
const maxChoices = 64

// mend returns the plan that gives one copy its kernel path, without risks if there is such a one.
func (p *Planner) mend(e check.Evidence, file string) *Plan {
	var obstacles [][]decision // the finding's own comes first, so that its refusal is the one that is told
	if e.Op == stream.Loop {
		obstacles = append(obstacles, []decision{p.replaceLoop(e.At)})
	}
	if e.Loss.Chunked {
		obstacles = append(obstacles, []decision{p.setLength(e.Sighting)})
	}
	for _, b := range e.Loss.Blockers {
		if ways := p.unblock(e.Sighting, b); b == e.Blocker {
			obstacles = slices.Insert(obstacles, 0, ways)
		} else {
			obstacles = append(obstacles, ways)
		}
	}
	var passed *Refusal // why some way was ruled out
	choices := [][]*Remedy{nil}
	for _, ways := range obstacles {
		var next [][]*Remedy
		var no *Refusal
		for _, way := range ways {
			if way.no == nil && p.confined && !fitsIn(way.remedy, file) {
				way.no = Elsewhere.Refuse()
			}
			if way.no != nil {
				if no = way.no; no.Reason == Elsewhere && !p.confined {
					no = Dependency.Of("the code to change")
				}
				continue
			}
			for _, chosen := range choices {
				next = append(next, append(slices.Clip(chosen), way.remedy))
			}
		}
		if len(next) == 0 {
			return &Plan{Refusal: no}
		}
		if choices = next[:min(len(next), maxChoices)]; ways[len(ways)-1].no != nil {
			passed = cmp.Or(passed, no)
		}
	}
	best := &Plan{Refusal: cmp.Or(passed, NoGain.Refuse())}
	for _, remedies := range choices {
		after := changeOf(remedies...)
		if p.version.Simulate(p.apply(after, e.Sighting)).Outcome != dispatch.Kernel {
			continue
		}
		pl := &Plan{Remedies: remedies}
		pl.Risks, pl.Refusal = p.harm(after, e.Sighting)
		for _, r := range remedies {
			pl.Risks |= r.Risks
		}
		if best.Refusal != nil || pl.Refusal == nil && pl.Risks == 0 && best.Risks != 0 {
			best = pl
		}
	}
	return best
}

func fitsIn(r *Remedy, file string) bool {
	return file != "" && (r.File == file || r.Method != nil && r.Method.FitsIn(file))
}

// once works out a remedy, and holds it against every copy that it would change.
func (p *Planner) once(key any, find func() (*Remedy, *Refusal)) decision {
	d, ok := p.remedies[key]
	if !ok {
		if d.remedy, d.no = find(); d.no == nil {
			risks, no := p.harms(changeOf(d.remedy), d.remedy)
			d.remedy.Risks, d.no = d.remedy.Risks|risks, no
		}
		p.remedies[key] = d
	}
	return d
}
