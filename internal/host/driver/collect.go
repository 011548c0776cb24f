package driver

import (
	"cmp"
	"go/token"
	"slices"
)

// A result is what the analyzer found in one package, as the cache keeps it.
type result struct {
	Findings  []Finding
	Copies    []Copy
	Repeats   []Finding // see engine.Result
	Unheeded  []Finding
	Heeded    []token.Position
	HasCopies bool // see engine.Fixes.HasCopies

	packed []byte // if HasCopies: what fixes are planned from, which is stored apart
}

// collect joins the results of the units, which come dependencies first.
func collect(units []*unit) *Outcome {
	o := new(Outcome)
	var repeats []Finding
	analysed, heeded := map[*unit]bool{}, map[token.Position]bool{}
	for _, u := range units {
		ok := len(u.errors) == 0
		for _, imported := range u.imports {
			ok = ok && analysed[imported]
		}
		analysed[u] = ok
		if u.named || len(u.errors) > 0 {
			o.Packages = append(o.Packages, Package{u.meta.ID, ok, u.meta.GoFiles})
		}
		if u.named && ok {
			o.Findings = append(o.Findings, u.reported(u.result.Findings)...)
			repeats = append(repeats, u.reported(u.result.Repeats)...)
			o.Copies = append(o.Copies, u.result.Copies...)
			o.Unheeded = append(o.Unheeded, u.result.Unheeded...)
			for _, at := range u.result.Heeded {
				heeded[at] = true
			}
		}
		o.Errors = append(o.Errors, u.errors...)
	}
	o.Unheeded = slices.DeleteFunc(o.Unheeded, func(f Finding) bool {
		return heeded[token.Position{Filename: f.Shown.Start.Filename, Line: f.Shown.Start.Line}]
	})
	o.Findings = distinct(o.Findings, repeats)
	order := func(a, b Finding) int {
		return cmp.Or(a.compare(b.Span), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(o.Findings, order)
	o.Findings = slices.CompactFunc(o.Findings, func(a, b Finding) bool { return order(a, b) == 0 })
	slices.SortStableFunc(o.Copies, func(a, b Copy) int { return a.compare(b.Span) })
	return o
}

// reported returns a copy of some findings of u, each with its one report.
func (u *unit) reported(findings []Finding) []Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Reports = []Report{{u.meta.Dir, f.Subject}}
	}
	return findings
}

// distinct drops repeats. Several packages may meet the same
// wrapper, each at a copy of its own. One of them speaks for all: one that has a
// fix if possible, and else the first. It is about the copies of them all.
func distinct(all, repeats []Finding) []Finding {
	type cause struct {
		file       string
		at         Point
		check, key string
	}
	causeOf := func(f Finding) cause { return cause{f.File, f.Start, f.Check, f.Subject.Key} }
	chosen := map[cause]Finding{}
	reports := map[cause][]Report{}
	for _, f := range slices.Concat(all, repeats) {
		reports[causeOf(f)] = append(reports[causeOf(f)], f.Reports...)
	}
	for _, f := range all {
		old, ok := chosen[causeOf(f)]
		bringsAFix := old.Fix == nil && f.Fix != nil
		if !ok || bringsAFix {
			chosen[causeOf(f)] = f
		}
	}
	for i, f := range all {
		all[i].Reports, all[i].Subject = reports[causeOf(f)], Join(reports[causeOf(f)])
	}
	return slices.DeleteFunc(all, func(f Finding) bool { return chosen[causeOf(f)].Package != f.Package })
}
