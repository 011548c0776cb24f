package wrapper

import (
	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A choice is the labels that a value can be, as far as they are looked into.
type choice struct {
	choiceKey
	labels  []*graph.Label
	omitted *graph.Label // one of the others, if there are any
}

type choiceKey struct {
	ids  string // see [graph.Key]
	side stream.Side
}

type nodeKey struct {
	node *graph.Node
	side stream.Side
}

// choiceOf returns the choice of a lazy atom on the present paths. That of a whole node is worked out once.
func (d *Describer) choiceOf(a *interp.Atom, side stream.Side) *choice {
	s, key := d.summaries, nodeKey{a.Whole(), side}
	if key.node == nil {
		return s.newChoice(d.withoutLesser(d.Labels(a), a, side), side)
	}
	if s.nodes[key] == nil {
		s.nodes[key] = s.newChoice(d.Labels(a), side)
	}
	return s.nodes[key]
}

func (s *Summaries) newChoice(labels []*graph.Label, side stream.Side) *choice {
	labels, omitted := withinBound(s.withoutTables(labels, side), side)
	return &choice{choiceKey{graph.Key(labels), side}, labels, omitted}
}

// withinBound returns labels with no more than bound.Wrappers wrappers, and one that it has left out, if any.
// Those with no WriteTo or ReadFrom are kept first, since they are the likeliest to be at fault.
func withinBound(labels []*graph.Label, side stream.Side) (kept []*graph.Label, omitted *graph.Label) {
	if len(labels) <= bound.Wrappers {
		return labels, nil
	}
	var hiding, passing []*graph.Label
	for _, l := range labels {
		switch {
		case !l.IsWrapper():
			kept = append(kept, l)
		case !l.HasTransfer(side):
			hiding = append(hiding, l)
		case len(passing) <= bound.Wrappers:
			passing = append(passing, l)
		}
	}
	wrappers := append(hiding, passing...)
	if len(wrappers) <= bound.Wrappers {
		return labels, nil
	}
	return append(kept, wrappers[:bound.Wrappers]...), wrappers[bound.Wrappers]
}
