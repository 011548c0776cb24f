package fix

import (
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
)

// A remedy is one change to the program.
type remedy struct {
	edit.Change
	needs []*remedy // without which it does not compile, or gains nothing
	risks risks

	asks      effect.Places // what its checks read
	counters  effect.Places // what its work changes
	lateReads effect.Places // what is read by the steps that it leaves out, or puts off

	evident  bool   // it is a plain one, and has no risk where the copy is evident
	buffered bool   // it is an opt-in that goes round a bufio.Reader
	name     string // that it gives to a type
}

func newRemedy(title string, edits ...edit.Edit) *remedy {
	return &remedy{Change: edit.Change{Title: title, Edits: edits}}
}

// A decision is a remedy, or why there is none. Both are nil if none is needed.
type decision struct {
	*remedy
	no *Refusal
}

func refused(no *Refusal) decision { return decision{no: no} }

// A plan is the remedies for a copy or a finding, each with the risks that it has there.
type plan []choice

type choice struct {
	*remedy
	risks risks
}

// add adds the remedy of a decision, or returns its refusal.
func (pl *plan) add(d decision) *Refusal {
	if d.no == nil && d.remedy != nil {
		for _, needed := range d.needs {
			pl.add(decision{remedy: needed})
		}
		*pl = append(*pl, choice{d.remedy, d.risks})
	}
	return d.no
}

func (pl plan) risks() (all risks) {
	for _, c := range pl {
		all.add(c.risks...)
	}
	return all
}
