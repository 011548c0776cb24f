// Package fix plans the suggested fixes of one package.
//
// A driver applies a fix without asking, so each remedy is a run of refusals
// and then a small edit. A finding gets a fix only if every blocker of its
// copies has a remedy, and the simulator says that the kernel path is then back.
package fix

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer/internal/check"
	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A Package is what planning needs to know of the analysed package.
type Package struct {
	Fset     *token.FileSet
	Files    []*ast.File
	Types    *types.Package
	Info     *types.Info
	ReadFile func(name string) ([]byte, error) // for Files

	Go        dispatch.Version
	Sightings []*stream.Sighting
}

// An Offer is what a finding can do for its reader. It may be empty.
type Offer struct {
	Fix    *analysis.SuggestedFix
	Advice string // without a fix: what to do by hand, if the finding's own advice leads into a trap
}

// A remedy takes one obstacle out of the way of every copy that meets it.
type remedy struct {
	title string

	method *method // a method to add, to whichever file has the finding;
	file   *file   // or else the file
	edits  []edit  // that these apply to

	removes []span // the expressions that make the layers it takes out
	loop    span   // the loop that it replaces

	deletesType bool // the edits also delete the type of the layer
}

// A refusal says that there is no safe remedy. Its text, if any, is an [Offer.Advice].
type refusal struct{ advice string }

// unsafe is the refusal that has nothing to add to the finding's own advice.
var unsafe = new(refusal)

// A plan is all that one finding's fix must do.
type plan struct {
	finding  *check.Finding
	offer    *Offer
	file     *file
	remedies []*remedy
}

// A planner plans the fixes of a package. It works out each remedy once.
type planner struct {
	*index
	sightings sightings
	remedies  map[any]decision
	compared  map[any]bool         // see [planner.follow]
	foreign   map[string]*ast.File // files of other packages, by name
}

type decision struct {
	remedy *remedy
	no     *refusal
}

// Plan returns an offer for each finding. Any subset of the fixes can be applied together.
func Plan(pkg *Package, findings []*check.Finding) []Offer {
	offers := make([]Offer, len(findings))
	if !slices.ContainsFunc(findings, isMendable) {
		return offers
	}
	p := &planner{index: newIndex(pkg), remedies: map[any]decision{}, compared: map[any]bool{}, foreign: map[string]*ast.File{}}
	p.sightings = p.indexSightings()
	var plans []*plan
	for i, f := range findings {
		if !isMendable(f) {
			continue
		}
		pl := &plan{finding: f, offer: &offers[i], file: p.files[f.At.Source]}
		if no := p.fill(pl); no != nil {
			offers[i].Advice = no.advice
		} else {
			plans = append(plans, pl)
		}
	}
	p.layOut(p.safeTogether(plans))
	return offers
}

func isMendable(f *check.Finding) bool { return f.Check == check.Hidden || f.Check == check.Loop }

// fill finds the remedies for all the copies that a finding is about.
func (p *planner) fill(pl *plan) *refusal {
	if !p.isEditable(pl.file) {
		return unsafe
	}
	var first *refusal
	lost := map[stream.Site]bool{}
	needs := make([][]*remedy, len(pl.finding.Evidence))
	for i, e := range pl.finding.Evidence {
		var no *refusal
		if needs[i], no = p.mend(e, pl.file); no == nil {
			continue
		}
		// A server's wrapper lies under many replies. One that is lost for another reason does not speak for the rest.
		if e.Dst.HTTP() == nil || e.Blocker.Side != stream.Destination {
			return no
		}
		first, lost[e.Local] = cmp.Or(first, no), true
	}
	have := map[*remedy]bool{}
	for i, e := range pl.finding.Evidence {
		for _, r := range needs[i] {
			if !lost[e.Local] && !have[r] {
				have[r], pl.remedies = true, append(pl.remedies, r)
			}
		}
	}
	if len(pl.remedies) == 0 {
		return cmp.Or(first, unsafe)
	}
	return nil
}

// mend returns the remedies that together give one copy its kernel path, with edits in one file only.
func (p *planner) mend(e check.Evidence, in *file) ([]*remedy, *refusal) {
	if e.Loss.Chunked {
		return nil, unsafe
	}
	var all []*remedy
	if e.Op == stream.Loop {
		r, no := p.once(e.At, func() (*remedy, *refusal) { return p.replaceLoop(e.At) })
		if no != nil || r.file != in {
			return nil, cmp.Or(no, unsafe)
		}
		all = append(all, r)
	}
	for _, b := range e.Loss.Blockers {
		r, no := p.unblock(b, in)
		if no != nil && b != e.Blocker {
			return nil, unsafe // that advice is for the other blocker's finding
		} else if no != nil {
			return nil, no
		}
		all = append(all, r)
	}
	after := changeOf(all...)
	if p.Go.Simulate(p.apply(after, e.Sighting)).Outcome != dispatch.Kernel {
		return nil, unsafe
	}
	return all, p.harm(after, e.Sighting)
}

// unblock returns the remedy for one layer. Taking a layer out is better than adding to it.
func (p *planner) unblock(b dispatch.Blocker, in *file) (*remedy, *refusal) {
	made := p.maker(b.Layer)
	r, no := p.once(p.span(made), func() (*remedy, *refusal) {
		if b.Layer.Kind == stream.Limit {
			return p.mergeLimits(made)
		}
		return p.dropWrapper(made)
	})
	if no == nil && r.file == in {
		return r, nil
	}
	key, ok := p.methodKey(b.Side, b.Layer)
	if !ok || r != nil && r.deletesType {
		return nil, cmp.Or(no, unsafe)
	}
	r, no = p.once(key, func() (*remedy, *refusal) { return p.addMethod(key) })
	if no == nil && !r.method.fitsIn(in) {
		return nil, unsafe
	}
	return r, no
}

// once works out a remedy, and holds it against every copy that it would change.
func (p *planner) once(key any, find func() (*remedy, *refusal)) (*remedy, *refusal) {
	d, ok := p.remedies[key]
	if !ok {
		if d.remedy, d.no = find(); d.no == nil {
			after := changeOf(d.remedy)
			for _, s := range p.touchedBy(d.remedy) {
				if no := p.harm(after, s); no != nil {
					d = decision{no: no}
					break
				}
			}
		}
		p.remedies[key] = d
	}
	return d.remedy, d.no
}

// safeTogether drops the plans whose remedies, though each is harmless, harm some copy when all are applied.
func (p *planner) safeTogether(plans []*plan) []*plan {
	all := remediesOf(plans)
	after := changeOf(all...)
	harmful := map[*remedy]bool{}
	for _, r := range all {
		harmful[r] = slices.ContainsFunc(p.touchedBy(r), func(s *stream.Sighting) bool { return p.harm(after, s) != nil })
	}
	return slices.DeleteFunc(plans, func(pl *plan) bool {
		return slices.ContainsFunc(pl.remedies, func(r *remedy) bool { return harmful[r] })
	})
}

// remediesOf lists each remedy of the plans once, in order.
func remediesOf(plans []*plan) []*remedy {
	var all []*remedy
	seen := map[*remedy]bool{}
	for _, pl := range plans {
		for _, r := range pl.remedies {
			if !seen[r] {
				seen[r], all = true, append(all, r)
			}
		}
	}
	return all
}

// title says what a list of remedies does.
func title(remedies []*remedy) string {
	const most = 3
	var titles []string
	for _, r := range remedies {
		if len(titles) == most {
			titles = append(titles, "more")
			break
		}
		if !slices.Contains(titles, r.title) {
			titles = append(titles, r.title)
		}
	}
	text := strings.Join(titles, ", and ")
	return strings.ToUpper(text[:1]) + text[1:]
}
