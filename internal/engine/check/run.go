package check

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Config is the options that the checks obey.
type Config struct {
	Checks    Set
	Go        dispatch.Version
	Proven    bool
	AssumeTLS bool
}

// leavesOut reports whether an option asks for no findings about a copy.
func (c Config) leavesOut(copying stream.Copy) bool {
	return c.AssumeTLS && isServed(copying) || c.Proven && openEnds(copying) > 0
}

// Trusts reports whether a sighting is sure enough to bear a finding about the code around it.
func (c Config) Trusts(s *stream.Sighting) bool {
	return isCredible(s.Src) && isCredible(s.Dst) && !c.leavesOut(s.Copy)
}

// Input is what is known of one package.
type Input struct {
	Package   string
	IsCommand bool // nothing imports it
	Sightings []*stream.Sighting
	Possible  []*stream.Sighting // what the strict runs see, which only a pin is held to
	Escapes   []stream.Escape
	Wrappers  []stream.Escape // its types with a WriteTo or ReadFrom
	Requires  []stream.Site   // its //zcvet:require directives
	Malformed []Note          // its other //zcvet: comments that have no effect
	Source    Source          // nil if its syntax is not at hand

	Ignores Ignores
	// Below returns what the packages that this one imports have made of a cause.
	Below func(Cause) []*Settled
}

// A checker gathers the findings of one package.
type checker struct {
	Config
	*Input
	findings    []*Finding
	repeats     []*Finding
	byCause     map[Cause]*Finding
	settled     map[Cause]*Settled
	bare        []*stream.Sighting // those with no wrapper; nil until isOnPurpose needs them
	leadsToMany map[stream.Site]bool
}

// A Cause is what a finding is about. Each is reported once, by the first package that knows enough.
type Cause struct {
	check Name
	at    stream.Site
	what  string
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

// Causes returns what a package has findings about, or would have but for its directives.
func Causes(config Config, in Input) map[Cause]*Settled {
	in.Below = func(Cause) []*Settled { return nil }
	return run(config, &in).settled
}

// Run returns the findings of a package, in source order. One may lie in another package of the module.
// The repeats are those about a wrapper that an imported package already reports.
func Run(config Config, in *Input) (findings, repeats []*Finding) {
	c := run(config, in)
	return c.findings, c.repeats
}

func run(config Config, in *Input) *checker {
	c := &checker{Config: config, Input: in, byCause: map[Cause]*Finding{}, settled: map[Cause]*Settled{}, leadsToMany: callsToMany(in.Sightings)}
	// Of the copies that one cause spoils, the message names the plainest proven one.
	sightings := slices.Clone(in.Sightings)
	slices.SortStableFunc(sightings, func(a, b *stream.Sighting) int {
		return cmp.Or(cmp.Compare(doubts(a), doubts(b)), compareSites(a.Local, b.Local))
	})
	on := slices.DeleteFunc(All(), func(one Check) bool { return !c.Checks[one.Name] })
	for _, s := range sightings {
		if !s.Trial && !c.leavesOut(s.Copy) {
			c.checkCopy(on, s)
		}
	}
	for _, one := range on {
		if one.afterCopies != nil {
			one.afterCopies(c)
		}
		if one.FromSource != nil && in.Source != nil {
			c.addOwn(one.FromSource(config, in.Source))
		}
	}
	for _, f := range c.findings {
		f.Message = Fit(f.Message)
	}
	slices.SortStableFunc(c.findings, func(a, b *Finding) int {
		return cmp.Or(compareSites(a.At, b.At), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	})
	return c
}

// checkCopy shows one sighting to the checks that are on.
func (c *checker) checkCopy(on []Check, s *stream.Sighting) {
	isDoubtful := s.Undecided || isForCallers(s.Src) || isForCallers(s.Dst)
	var loss *dispatch.Loss
	if !isDoubtful {
		loss = c.loss(s)
	}
	for _, one := range on {
		if one.eachCopy != nil && !s.Undecided {
			one.eachCopy(c, s)
		}
		if one.eachLoss != nil && loss != nil {
			one.eachLoss(c, s, loss)
		}
		if one.eachUndecided != nil && isDoubtful {
			one.eachUndecided(c, s)
		}
	}
}

func compareSites(a, b stream.Site) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Offset, b.Offset))
}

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
	var below []*Settled
	if f.At.Package != c.Package {
		below = c.Below(key)
	}
	// A caller's view of a pinned copy adds nothing to the copy's own.
	if own := c.settled[key]; own != nil && f.Check == Require {
		below = append(below, own)
	}
	if e.Sighting != nil && slices.ContainsFunc(below, func(s *Settled) bool { return slices.Contains(s.accepted, e.At) }) {
		return
	}
	first := c.byCause[key]
	switch {
	case first != nil:
		first.addDirection(f)
	case slices.ContainsFunc(below, func(s *Settled) bool { return s.covers(f) }):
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

func (c *checker) settle(key Cause) *Settled {
	if c.settled[key] == nil {
		c.settled[key] = new(Settled)
	}
	return c.settled[key]
}

// loss returns what a copy loses, if that is worth a finding. It has no
// blockers if a loop or a missing length is all that is wrong.
func (c *checker) loss(s *stream.Sighting) *dispatch.Loss {
	isMeantToHide := func(part *stream.Stream) bool {
		if part.Layer == nil || !part.Layer.Mask {
			return false
		}
		isMadeBesideCopy := part.Made.Func == s.At.Func
		return s.OwnBuffer || s.InTransfer || isMadeBesideCopy && c.isOnPurpose(s)
	}
	if s.Small() || s.Src.Find(isMeantToHide) != nil || s.Dst.Find(isMeantToHide) != nil {
		return nil
	}
	asCopy := s.Copy
	if s.Op == stream.Loop {
		asCopy.Op = stream.IOCopy
	}
	loss := c.Go.Blame(asCopy)
	if loss == nil {
		if got := c.Go.Simulate(asCopy); s.Op == stream.Loop && got.Outcome == dispatch.Kernel {
			return &dispatch.Loss{Syscalls: []string{got.Syscall}, Needed: s.Pump.Use.Needed()}
		}
		return nil
	}
	loss.Needed = loss.Needed || s.Pump.Use.Needed()
	if loss.Chunked && !sendsFile(s) {
		return nil
	}
	return loss
}

// isOnPurpose reports whether the function also copies between the same two ends bare, as before a second try or under a setting.
func (c *checker) isOnPurpose(s *stream.Sighting) bool {
	same := func(bare, hidden *stream.Stream) bool { return bare.Inner == nil && bare.Made == hidden.End().Made }
	if c.bare == nil {
		isWrapped := func(one *stream.Sighting) bool { return one.Src.Inner != nil || one.Dst.Inner != nil }
		c.bare = slices.DeleteFunc(append([]*stream.Sighting{}, c.Sightings...), isWrapped)
	}
	return slices.ContainsFunc(c.bare, func(other *stream.Sighting) bool {
		isSibling := other.At.Package == s.At.Package && other.At.Func == s.At.Func && other.At != s.At
		return isSibling && same(other.Src, s.Src) && same(other.Dst, s.Dst)
	})
}

// isOpen reports whether what lies beneath a stream's wrappers is assumed.
func isOpen(s *stream.Stream) bool {
	return s.Find(func(s *stream.Stream) bool { return s.Open }) != nil
}

// doubts ranks a sighting by how much it takes for granted.
func doubts(s *stream.Sighting) int {
	n := 1000 * openEnds(s.Copy)
	if s.Undecided {
		n += 10_000
	}
	if message := s.Dst.HTTP(); message != nil && message.Length == stream.LengthMissing {
		n += 100 // it has a fault of its own
	}
	if s.Src.Find(func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Std }) != nil {
		n++ // likewise
	}
	return n + s.Src.Height + s.Dst.Height
}

func openEnds(c stream.Copy) (n int) {
	for _, s := range []*stream.Stream{c.Src, c.Dst} {
		if isOpen(s) {
			n++
		}
	}
	return n
}

// isCredible reports whether the end of s is proven, or open as a connection
// or a ResponseWriter. Any other open end is as likely a buffer as a file.
func isCredible(s *stream.Stream) bool {
	end := s.End()
	return !end.Open || end.IsConn
}

// isForCallers reports whether the end of s is a parameter that may as well be a buffer, and whose callers show what it is.
func isForCallers(s *stream.Stream) bool { return s.End().Called && !s.End().IsConn }

// isServed reports whether a copy involves a ResponseWriter, or the connection beneath one.
func isServed(c stream.Copy) bool {
	served := func(s *stream.Stream) bool { return s.Kind == stream.Response || s.Served }
	return c.Dst.Find(served) != nil || c.Src.Find(served) != nil
}
