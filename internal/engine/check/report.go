package check

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Many sightings have one cause, and several packages see it: the one that joins a wrapper to a copy, and
// each of its importers. This file makes one finding of them, in the lowest package that sees any.

// A Cause is what a finding is about. Each is reported once, by the first package that knows enough.
type Cause struct {
	check Name
	at    stream.Site // where the code must change, if that is one place
	what  string      // the Key of its finding, such as a wrapper's type
}

// Package returns the package where the code must change, or "".
func (c Cause) Package() string { return c.at.Package }

// Settled is what one package has made of a cause.
type Settled struct {
	Reported   bool
	directions Directions    // in which it is reported
	accepted   []stream.Site // the copies for which a directive accepts it
}

// covers reports whether f has nothing to add. Only its own finding can give a fix the other direction.
func (s *Settled) covers(f Finding) bool { return s.Reported && f.Directions&^s.directions == 0 }

// addOwn adds findings that no other package can see, unless a directive accepts them.
func (c *checker) addOwn(findings []Finding) {
	for _, f := range findings {
		if !c.isAccepted(f, Evidence{}) {
			c.findings = append(c.findings, &f)
		}
	}
}

// report adds f, unless its cause has a finding or a directive accepts it.
func (c *checker) report(key Cause, f Finding) { c.reportCopy(key, f, Evidence{}) }

// reportCopy is report for a finding about a copy, which it adds to the cause's evidence.
func (c *checker) reportCopy(key Cause, f Finding, e Evidence) {
	if !f.At.IsValid() {
		return
	}
	key.check, f.Key, f.Wrapper = f.Check, key.what, cmp.Or(f.Wrapper, e.Blocker.Layer)
	if c.isAccepted(f, e) {
		c.accept(f.Check, key, e)
		return
	}
	earlier := c.settledEarlier(key, f)
	acceptsCopy := func(s *Settled) bool { return slices.Contains(s.accepted, e.At) }
	if e.Sighting != nil && slices.ContainsFunc(earlier, acceptsCopy) {
		return
	}
	first := c.byCause[key]
	switch {
	case first != nil:
		first.addDirection(f)
	case slices.ContainsFunc(earlier, func(s *Settled) bool { return s.covers(f) }):
		c.byCause[key] = nil // proven, though reported elsewhere
		c.repeat(f, e)
		return
	default:
		first = &f
		c.byCause[key] = first
		c.findings = append(c.findings, first)
	}
	settled := c.settle(key)
	settled.Reported, settled.directions = true, first.Directions
	if e.Sighting != nil {
		first.addEvidence(e)
	}
}

// settledEarlier returns what has been made of a cause by those who come before f.
func (c *checker) settledEarlier(key Cause, f Finding) (all []*Settled) {
	// No package that this one imports can have seen this one's code.
	if f.At.Package != c.Package {
		all = c.Below(key)
	}
	// A caller's view of a pinned copy adds nothing to the copy's own.
	if own := c.settled[key]; own != nil && f.Check == Require {
		all = append(all, own)
	}
	return all
}

// repeat keeps the copy e of a wrapper that another package reports.
func (c *checker) repeat(f Finding, e Evidence) {
	if e.Sighting == nil || f.Directions == 0 {
		return
	}
	i := slices.IndexFunc(c.repeats, func(r *Finding) bool { return r.At == f.At && r.Check == f.Check && r.Key == f.Key })
	if i < 0 {
		i, c.repeats = len(c.repeats), append(c.repeats, &f)
	}
	c.repeats[i].addEvidence(e)
}

// accept records that a directive accepts a cause at one copy, so that no importer reports that.
func (c *checker) accept(check Name, key Cause, e Evidence) {
	key.check = check
	if s := c.settle(key); e.Sighting != nil && !slices.Contains(s.accepted, e.At) {
		s.accepted = append(s.accepted, e.At)
	}
}

// settle returns the record of a cause, which it makes at first use.
func (c *checker) settle(key Cause) *Settled {
	if c.settled[key] == nil {
		c.settled[key] = new(Settled)
	}
	return c.settled[key]
}
