package fix

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// replaceLoop puts io.Copy in the place of a loop that at most counts.
func (p *planner) replaceLoop(at stream.Site) decision {
	if slices.ContainsFunc(p.copiesAt(at), func(s *stream.Sighting) bool { return s.InTransfer }) {
		return refused(Recursion.Refuse())
	}
	return p.editAt(replaceLoop, at, func(c cursor, f *file) (*remedy, *Refusal) {
		loop := p.reader(f).Loop(c)
		if loop == nil {
			return nil, OddLoop.Refuse()
		}
		rewrite, err := loop.Replace()
		if err != nil {
			return nil, OddLoop.Refuse()
		}
		r := newRemedy("replace the loop by io.Copy", rewrite.Edits...)
		r.risks, r.evident = risks{WholeCopy}, rewrite.OnlyCopies
		return r, nil
	})
}

// addMove ends each round of a loop with a call of zerocopy.Move.
func (p *planner) addMove(at stream.Site) decision {
	return p.editAt(addMove, at, func(c cursor, f *file) (*remedy, *Refusal) {
		loop := p.reader(f).Loop(c)
		if loop == nil {
			return nil, OddLoop.Refuse()
		}
		rewrite, err := loop.AddMove()
		if err != nil {
			return nil, refusalOf(err, "the loop", OddLoop.Refuse())
		}
		r := newRemedy("call zerocopy.Move in the loop", rewrite.Edits...)
		r.asks = rewrite.Asks
		p.addRisks(r, rewrite.Traits, p.copiesAt(at))
		r.lateReads = r.lateReads.Union(rewrite.WorkReads)
		r.risks.add(p.overwritingAt(at)...)
		return r, nil
	})
}
