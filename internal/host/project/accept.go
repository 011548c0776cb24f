package project

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// An Update is what [Project.Accept] did to the baseline of one module.
type Update struct {
	Path                    string
	Entries, Added, Removed int
}

// Accept writes the findings of o into the baselines of the modules that report them. It records
// the copies that each one spoils if asked to, or if that baseline already has some.
func (p *Project) Accept(ctx context.Context, o *driver.Outcome, withCopies bool) ([]Update, error) {
	kept := *o
	kept.Findings = slices.DeleteFunc(slices.Clone(o.Findings), func(f driver.Finding) bool {
		return f.Check == engine.FaultCategory || f.Check == staleCheck
	})
	var updates []Update
	for _, m := range modulesOf(o) {
		if m.root == "" {
			return updates, errors.New("a baseline lies at the root of a module, and these packages are in none")
		}
		u, err := p.acceptIn(ctx, m, &kept, withCopies)
		if err != nil {
			return updates, err
		}
		updates = append(updates, u)
	}
	return updates, nil
}

func (p *Project) acceptIn(ctx context.Context, m *module, o *driver.Outcome, withCopies bool) (Update, error) {
	b, err := baseline.Read(m.root)
	if err != nil {
		return Update{}, err
	}
	withCopies = withCopies || b.HasCopies()
	gone, err := p.unmatched(ctx, m, o, b)
	if err != nil {
		return Update{}, err
	}
	for e := range gone {
		delete(b, e)
	}
	spoilt := map[baseline.Entry][]engine.Spoilt{}
	for _, f := range o.Findings {
		for _, c := range claimsOf(f) {
			if c.root == m.root && !p.excludes(c) {
				e := c.entry(b)
				spoilt[e] = append(spoilt[e], c.Subject.Spoils...)
			}
		}
	}
	before := len(b)
	for e, copies := range spoilt {
		record := b[e]
		if spoilsCopies := e.Wrapper != "" && e.Check != bypassCheck; withCopies && spoilsCopies {
			// A run may not name every package that the wrapper reaches, so a count never falls.
			record.Copies = record.Copies.Join(tally(copies))
		}
		b[e] = record
	}
	return Update{filepath.Join(m.root, baseline.FileName), len(b), len(b) - before, len(gone)}, b.Write(m.root)
}
