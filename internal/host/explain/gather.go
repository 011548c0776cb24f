package explain

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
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
		replaced := false
		for j, other := range cases[:min(len(cases), maxCompared)] {
			if replaced = supersedes(other, k, j < i); replaced {
				break
			}
		}
		if !replaced {
			kept = append(kept, k)
		}
	}
	return kept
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

// WriteLine explains the copies on one line, or else those that a finding there
// is about. The file's name may be only the end of its path, as in a message.
func (d Detail) WriteLine(out io.Writer, v display.View, o *driver.Outcome, name string, line int) error {
	file, err := resolve(v, o, name)
	if err != nil {
		return err
	}
	onLine := func(s driver.Span) bool { return s.File == file && s.Start.Line <= line && line <= s.End.Line }
	all := Gather(o)
	copies := slices.DeleteFunc(slices.Clone(all), func(c driver.Copy) bool { return !onLine(c.Span) })
	if len(copies) == 0 {
		copies = slices.DeleteFunc(slices.Clone(all), func(c driver.Copy) bool {
			leadsThere := func(call driver.Copy) bool {
				return onLine(call.Span) && slices.ContainsFunc(call.Cases, func(k engine.Case) bool { return k.At == c.Cases[0].At })
			}
			return !slices.ContainsFunc(o.Findings, func(f driver.Finding) bool { return onLine(f.Span) && Concerns(f, c) }) &&
				(len(c.Cases) == 0 || !slices.ContainsFunc(o.Copies, leadsThere))
		})
	}
	if len(copies) > 0 || len(o.Errors) > 0 {
		return d.write(out, v, o, copies)
	}
	var lines []string
	for _, c := range all {
		if c.File == file {
			lines = append(lines, fmt.Sprint(c.Start.Line))
		}
	}
	if len(lines) == 0 {
		return fmt.Errorf("%s has no copies", v.Path(file))
	}
	return fmt.Errorf("no copy at %s:%d; the lines with one are %s", v.Path(file), line, strings.Join(slices.Compact(lines), ", "))
}

// resolve returns the file of the packages that name stands for.
func resolve(v display.View, o *driver.Outcome, name string) (string, error) {
	name = filepath.Clean(name)
	var matches, shown []string
	for _, p := range o.Packages {
		for _, file := range p.Files {
			if file == name || file == filepath.Join(v.Dir, name) {
				return file, nil
			}
			if strings.HasSuffix(file, string(filepath.Separator)+name) {
				matches, shown = append(matches, file), append(shown, v.Path(file))
			}
		}
	}
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("%s is not among the files of the packages", name)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%s may be any of %s", name, strings.Join(shown, ", "))
}
