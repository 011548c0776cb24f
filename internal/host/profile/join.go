package profile

import (
	"cmp"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// A joiner adds to flows what the analysis knows of their lines.
type joiner struct {
	sources
	findings []driver.Finding
	cases    []*engine.Case
	sites    map[*site]*placed
}

// A placed is a site in today's source.
type placed struct {
	place  Place
	cases  []*engine.Case
	notes  []string
	noLoop bool // its Read and Write turn out not to share a loop
}

func newJoiner(o *driver.Outcome) *joiner {
	j := &joiner{findings: o.Findings, sites: map[*site]*placed{}}
	j.sources = sources{map[string][]*sourceFile{}, map[string]*sourceFile{}, token.NewFileSet()}
	for _, p := range o.Packages {
		for _, name := range p.Files {
			j.add(p.ID, name)
		}
	}
	for _, c := range o.Copies {
		for i := range c.Cases {
			j.cases = append(j.cases, &c.Cases[i])
			j.add("", c.Cases[i].At.Filename)
		}
	}
	return j
}

// join improves f, and reports whether it is still a copy.
func (j *joiner) join(f *flow) bool {
	if j.sites[f.site] == nil {
		j.sites[f.site] = j.place(f.site)
	}
	at := j.sites[f.site]
	if at.noLoop {
		return false
	}
	f.place, f.notes = cmp.Or(at.place, f.place), slices.Clone(at.notes)
	cases := agreeing(f, at.cases)
	if f.remote {
		f.relocate(cases)
	}
	if f.verdict == Kernel || f.verdict == Needed || len(cases) == 0 {
		return true
	}
	for _, finding := range j.findings {
		if slices.ContainsFunc(cases, func(c *engine.Case) bool { return isAbout(finding, c) }) {
			f.findings = append(f.findings, finding)
		}
	}
	f.learn(cases)
	return true
}

// place finds the frames of a site in the source, and the cases of the analysis on their lines.
func (j *joiner) place(s *site) *placed {
	p := new(placed)
	callee := s.callee
	for i, f := range s.frames {
		at, ok := j.find(f, callee)
		callee = f.function
		if !ok {
			continue
		}
		if at.gone {
			note := fmt.Sprintf("the source has changed since the profile: %s no longer has %s", filepath.Base(f.file), f.name)
			p.notes = append(p.notes, note)
			continue
		}
		from, to := at.line, at.line
		if i == 0 && s.call == loopCall {
			write := s.writeLine
			if at.moved != 0 {
				write = at.line // the Write may have moved by another amount
			}
			from, to, ok = j.loopAround(at.file, at.line, write)
			p.noLoop = !ok
		}
		if len(p.cases) == 0 && !s.remote {
			p.cases = j.where(func(c *engine.Case) bool {
				return c.At.Filename == at.file.path && from <= c.At.Line && c.At.Line <= to
			})
		}
		if i == len(s.frames)-1 {
			p.place = Place{Func: f.symbol, File: at.file.path, Line: at.line, Local: true}
			if at.moved != 0 {
				p.notes = append(p.notes, fmt.Sprintf("the source has changed since the profile, where this was line %d", f.line))
			}
		}
	}
	if s.remote {
		p.cases = j.where(func(c *engine.Case) bool { return j.mayStart(c, s) })
	}
	return p
}

func (j *joiner) where(match func(*engine.Case) bool) []*engine.Case {
	return slices.DeleteFunc(slices.Clone(j.cases), func(c *engine.Case) bool { return !match(c) })
}

// mayStart reports whether c may be the line that a site's stacks lack.
func (j *joiner) mayStart(c *engine.Case, s *site) bool {
	switch s.call {
	case fileServer:
		return strings.HasPrefix(c.Call, fileServer)
	case upload:
		if len(c.Destination) == 0 || strings.HasPrefix(c.Call, "io.") {
			return false
		}
		return c.Destination[0].Role == engine.RoleHTTP && strings.Contains(c.Destination[0].Type, "request")
	}
	last := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	return last(c.Call) == last(s.call) && j.isGo(c.At)
}

// agreeing returns the cases that the stacks do not refute and that explain most of them.
func agreeing(f *flow, cases []*engine.Case) (best []*engine.Case) {
	least := -1
	for _, c := range cases {
		srcGaps, srcOK := f.sides[source].compare(c.Source)
		dstGaps, dstOK := f.sides[destination].compare(c.Destination)
		switch gaps := srcGaps + dstGaps; {
		case !srcOK || !dstOK:
		case least < 0 || gaps < least:
			best, least = []*engine.Case{c}, gaps
		case gaps == least:
			best = append(best, c)
		}
	}
	return best
}

// compare reports whether parts can be what the chain ran through, and counts
// the wrappers in the stacks that they lack.
func (c *chain) compare(parts []engine.Part) (gaps int, ok bool) {
	for _, p := range parts {
		switch {
		case c.end == unseen:
		case p.Role == engine.RoleFile && c.end != file, p.Role == engine.RoleSocket && c.end != socket:
			return 0, false
		case p.Role == engine.RoleWrapper && p.Basis != "" && !c.shows(p):
			return 0, false // its Read or Write would have a frame
		}
	}
	for _, f := range c.layers {
		if f.origin != standard && !slices.ContainsFunc(parts, func(p engine.Part) bool { return p.Basis == f.recv }) {
			gaps++
		}
	}
	return gaps, true
}

func (c *chain) shows(p engine.Part) bool {
	return slices.ContainsFunc(c.layers, func(f *function) bool {
		if f.origin == standard { // io.MultiReader is *io.multiReader
			return strings.EqualFold(strings.TrimPrefix(p.Type, "*"), cmp.Or(f.known.hides, strings.TrimPrefix(f.typeName, "*")))
		}
		return p.Basis == f.recv
	})
}

// relocate moves a flow to the line that asked for its copy, if only one can have.
func (f *flow) relocate(cases []*engine.Case) {
	var places []Place
	var names []string
	for _, c := range cases {
		if p := (Place{File: c.At.Filename, Line: c.At.Line, Local: true}); !slices.Contains(places, p) {
			places, names = append(places, p), append(names, fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line))
		}
	}
	if len(places) == 1 {
		f.place, f.notes = places[0], nil
	} else if len(places) > 1 {
		f.notes = append(f.notes, "the stacks do not show which of these it is: "+strings.Join(names, ", "))
	}
}

// isAbout reports whether a finding is a reason that a case stays in user space.
func isAbout(f driver.Finding, c *engine.Case) bool {
	isWrapper := func(p engine.Part) bool { return p.Type == f.Subject.Wrapper }
	hasWrapper := f.Subject.Wrapper == "" || slices.ContainsFunc(c.Source, isWrapper) || slices.ContainsFunc(c.Destination, isWrapper)
	return hasWrapper && c.Verdict == engine.UserSpace && slices.Contains(f.Subject.Copies, c.At)
}

// learn adds what the stacks cannot show: wrappers with no frame, the kind of an
// end, and whether there was a kernel path to lose.
func (f *flow) learn(cases []*engine.Case) {
	var reasons, lost []string
	f.sides = [2]*chain{new(*f.sides[source]), new(*f.sides[destination])}
	for _, c := range cases {
		f.sides[source].learn(c.Source)
		f.sides[destination].learn(c.Destination)
		lost = union(lost, c.Lost, equal)
		reasons = append(reasons, whyNeeded(c))
	}
	mayBeHindered := func(c *engine.Case) bool { return c.Verdict != engine.Kernel || c.Assumption != "" }
	f.bare = f.bare || !slices.ContainsFunc(cases, mayBeHindered)
	f.judge()
	switch {
	case len(f.findings) == 0 && !slices.Contains(reasons, ""):
		f.verdict, f.reason, f.calls = Needed, reasons[0], nil
	case f.verdict == Lost && len(lost) == 1:
		f.calls = lost
	}
}

func (c *chain) learn(parts []engine.Part) {
	for _, p := range parts {
		switch p.Role {
		case engine.RoleWrapper:
			if !c.shows(p) {
				c.hidden = union(slices.Clip(c.hidden), []string{shortType(p.Type)}, equal)
			}
		case engine.RoleFile:
			c.end = cmp.Or(c.end, file)
		case engine.RoleSocket:
			c.end = cmp.Or(c.end, socket)
			name := strings.TrimPrefix(p.Description, p.Type+", ")
			if c.endName != "" && c.endName != name {
				name = string(c.end) // the cases differ
			}
			c.endName = name
		}
	}
}

// whyNeeded says why a case has no kernel path to lose, or returns "" if it may have one.
func whyNeeded(c *engine.Case) string {
	for _, p := range slices.Concat(c.Source, c.Destination) {
		if p.Needs != "" {
			return shortType(p.Type) + " " + p.Needs
		}
	}
	if c.Verdict == engine.UserSpace && len(c.Blockers) == 0 && c.Assumption == "" {
		return c.Reason
	}
	return ""
}
