package plan

import (
	"go/token"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// An index finds the findings about an obstacle, and notes which are in a plan.
type index struct {
	all     []driver.Finding
	byCause map[cause][]int
	planned map[int]bool
}

// A cause is an obstacle as both a finding and a case know it.
type cause struct {
	file         string
	line, column int
	check        string
	wrapper      string
}

func causeAt(at token.Position, checkName, wrapper string) cause {
	return cause{at.Filename, at.Line, at.Column, checkName, wrapper}
}

// An upstream finding stands at one of the calls into a dependency, for all of them, so it goes by its copies.
const upstream = string(check.Upstream)

func newIndex(findings []driver.Finding) *index {
	x := &index{all: findings, byCause: map[cause][]int{}, planned: map[int]bool{}}
	for i, f := range findings {
		places := []token.Position{f.Shown.Start}
		if f.Check == upstream {
			places = f.Subject.Copies
		}
		for _, at := range places {
			c := causeAt(at, f.Check, f.Subject.Wrapper)
			x.byCause[c] = append(x.byCause[c], i)
		}
	}
	return x
}

// about returns the indexes of the findings about one obstacle of a case.
func (x *index) about(o engine.Obstacle, k engine.Case) []int {
	if own := x.byCause[causeAt(o.Position, o.Check, o.Wrapper)]; len(own) > 0 || o.Owner == "" {
		return own
	}
	return x.byCause[causeAt(k.At, upstream, o.Wrapper)]
}

// isAbout reports whether some obstacle of a case has a finding.
func (x *index) isAbout(k engine.Case) bool {
	return slices.ContainsFunc(k.Obstacles, func(o engine.Obstacle) bool { return len(x.about(o, k)) > 0 })
}
