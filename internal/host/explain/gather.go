package explain

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// Gather returns each copy once, at its own line, with the cases from every
// package. Each package reports a copy in another at its own call that leads there.
// One in a package that was not named stays at that call.
func Gather(o *driver.Outcome) []driver.Copy {
	named := map[string]bool{}
	for _, p := range o.Packages {
		for _, file := range p.Files {
			named[file] = true
		}
	}
	type start struct {
		file string
		at   driver.Point
	}
	var copies []*driver.Copy
	byStart := map[start]*driver.Copy{}
	get := func(span driver.Span, call string) *driver.Copy {
		key := start{span.File, span.Start}
		if byStart[key] == nil {
			byStart[key] = &driver.Copy{Span: span, Call: call}
			copies = append(copies, byStart[key])
		}
		return byStart[key]
	}
	for _, c := range o.Copies {
		if len(c.Cases) == 0 {
			get(c.Span, c.Call).Verdict = c.Verdict
		}
		for _, k := range c.Cases {
			at := driver.Point{Line: k.At.Line, Column: k.At.Column}
			var own *driver.Copy
			isElsewhere := k.At.Filename != c.File || at != c.Start
			if isElsewhere && named[k.At.Filename] {
				// To the end of its line, unless its own package gives its range.
				own = get(driver.Span{File: k.At.Filename, Start: at, End: driver.Point{Line: at.Line, Column: math.MaxInt32}}, k.Call)
			} else {
				own = get(c.Span, cmp.Or(k.Call, c.Call))
				own.Span = c.Span
			}
			own.Cases = append(own.Cases, k)
		}
	}

	all := make([]driver.Copy, len(copies))
	for i, c := range copies {
		c.Cases = sharpest(c.Cases)
		for n, k := range c.Cases {
			if n == 0 {
				c.Verdict = k.Verdict
			} else if k.Verdict != c.Verdict {
				c.Verdict = engine.Unknown
			}
		}
		all[i] = *c
	}
	slices.SortStableFunc(all, func(a, b driver.Copy) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Start.Compare(b.Start)) })
	return all
}

// sharpest drops repeated cases, and those that only stand in for what another
// package knows: a package by itself must guess what its callers pass.
func sharpest(cases []engine.Case) []engine.Case {
	const maxCompared = 256 // keeps a copy with thousands of callers linear
	var kept []engine.Case
	for i, k := range cases {
		if !isSuperseded(k, i, cases[:min(len(cases), maxCompared)]) {
			kept = append(kept, k)
		}
	}
	return kept
}

// isSuperseded reports whether another of some cases says all that k, the i'th, does.
func isSuperseded(k engine.Case, i int, cases []engine.Case) bool {
	for j, other := range cases {
		if supersedes(other, k, j < i) {
			return true
		}
	}
	return false
}

// supersedes reports whether a says all that b does. Of two that say the same, the earlier one wins.
func supersedes(a, b engine.Case, isEarlier bool) bool {
	if a.Package == b.Package {
		return isEarlier && reflect.DeepEqual(a, b)
	}
	return refines(a, b) && (isEarlier || !refines(b, a))
}

// refines reports whether a has the wrappers of b, and knows at least as much of the ends.
func refines(a, b engine.Case) bool {
	return sideRefines(a.Source, b.Source) && sideRefines(a.Destination, b.Destination)
}

func sideRefines(a, b []engine.Part) bool {
	for i, part := range b {
		switch {
		case part.Role == engine.RoleOpen || part.Role == engine.RoleUnknown:
			return i < len(a) && (a[i].Role != engine.RoleUnknown || part.Role == engine.RoleUnknown)
		case part.Role == engine.RoleHTTP && !b[len(b)-1].Position.IsValid():
			// No server is in sight, so its middleware and listener are not either.
			return slices.ContainsFunc(a[min(i, len(a)):], func(p engine.Part) bool { return p.Role == engine.RoleHTTP })
		case i >= len(a) || a[i].Type != part.Type || a[i].Position != part.Position:
			return false
		}
	}
	return len(a) == len(b)
}
