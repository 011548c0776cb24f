package check

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// Config is the options that the checks obey.
type Config struct {
	Checks    Set
	Go        dispatch.Version
	Proven    bool
	AssumeTLS bool
}

// Input is what is known of one package.
type Input struct {
	Package   string
	Sightings []*stream.Sighting
	Escapes   []stream.Escape
	Wrappers  []stream.Escape // its types with a WriteTo or ReadFrom
	Requires  []stream.Site   // its //zcvet:require directives
	Malformed []Note          // its other //zcvet: comments that have no effect

	// Silenced reports whether a site is under a //zcvet:ignore, or in a generated file.
	Silenced func(stream.Site) bool
	// ReportedBelow reports whether a package that this one imports has the finding about a cause.
	ReportedBelow func(Cause) bool
}

// A checker gathers the findings of one package.
type checker struct {
	Config
	*Input
	findings []*Finding
	byCause  map[Cause]*Finding
}

// A Cause is what a finding is about. Each is reported once, by the first package that knows enough.
type Cause struct {
	check Name
	at    stream.Site
	what  string
}

// Package returns the package where the code must change, or "".
func (c Cause) Package() string { return c.at.Package }

// Causes returns what a package has findings about, or would have but for its directives.
func Causes(config Config, in Input) map[Cause]*Finding {
	in.Silenced, in.ReportedBelow = func(stream.Site) bool { return false }, func(Cause) bool { return false }
	return run(config, &in).byCause
}

// Run returns the findings of a package, in source order. One may lie in another package of the module.
func Run(config Config, in *Input) []*Finding { return run(config, in).findings }

func run(config Config, in *Input) *checker {
	c := &checker{Config: config, Input: in, byCause: map[Cause]*Finding{}}
	// Of the copies that one cause spoils, the message names the plainest proven one.
	sightings := slices.Clone(in.Sightings)
	slices.SortStableFunc(sightings, func(a, b *stream.Sighting) int {
		return cmp.Or(cmp.Compare(doubts(a), doubts(b)), compareSites(a.Local, b.Local))
	})
	for _, s := range sightings {
		if s.Trial || c.AssumeTLS && isServed(s.Copy) || c.Proven && openEnds(s.Copy) > 0 || c.Silenced(s.Local) || c.Silenced(s.Home) {
			continue
		}
		if s.Undecided {
			c.undecided(s)
			continue
		}
		c.bypass(s)
		c.appended(s)
		if loss := c.loss(s); loss != nil {
			c.loop(s, loss)
			c.chunked(s, loss)
			c.hidden(s, loss)
			c.needed(s, loss)
		}
	}
	c.faultyMethods()
	c.possible()
	c.require()
	for _, note := range in.Malformed {
		if c.Checks[Directive] {
			c.findings = append(c.findings, &Finding{Check: Directive, At: note.At, Message: note.Message})
		}
	}
	slices.SortStableFunc(c.findings, func(a, b *Finding) int {
		return cmp.Or(compareSites(a.At, b.At), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
	})
	return c
}

func compareSites(a, b stream.Site) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Offset, b.Offset))
}

// report adds f, unless its cause has a finding. It returns the cause's finding, or nil if that is silenced.
func (c *checker) report(key Cause, f Finding) *Finding {
	if !c.Checks[f.Check] || !f.At.IsValid() || c.Silenced(f.At) {
		return nil
	}
	key.check = f.Check
	if _, seen := c.byCause[key]; seen {
		return c.byCause[key]
	}
	if c.byCause[key] = nil; f.At.Package == c.Package || !c.ReportedBelow(key) {
		c.byCause[key] = &f
		c.findings = append(c.findings, &f)
	}
	return c.byCause[key]
}

// loss returns what a copy loses, if that is worth a finding. It has no
// blockers if a loop or a missing length is all that is wrong.
func (c *checker) loss(s *stream.Sighting) *dispatch.Loss {
	isMask := func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Mask }
	masked := s.Src.Find(isMask) != nil || s.Dst.Find(isMask) != nil
	if s.Small() || masked && (s.OwnBuffer || s.InTransfer || c.isRetry(s)) {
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
	// Where one blocker is accepted, mending the others gains nothing.
	accepted := slices.ContainsFunc(loss.Blockers, func(b dispatch.Blocker) bool {
		return b.Layer.Layer != nil && b.Layer.Layer.Ignored || c.Silenced(b.Layer.PutOn) || c.Silenced(b.Layer.Home)
	})
	loss.Needed = loss.Needed || s.Pump.Use.Needed()
	if accepted || loss.Chunked && !sendsFile(s) {
		return nil
	}
	return loss
}

// isRetry reports whether the function has already tried the same two ends bare. It then hides them on purpose.
func (c *checker) isRetry(s *stream.Sighting) bool {
	same := func(bare, hidden *stream.Stream) bool { return bare.Inner == nil && bare.Made == hidden.End().Made }
	return slices.ContainsFunc(c.Sightings, func(first *stream.Sighting) bool {
		return first.At.Package == s.At.Package && first.At.Func == s.At.Func && first.At.Offset < s.At.Offset &&
			same(first.Src, s.Src) && same(first.Dst, s.Dst) && s.Src.Inner != nil && s.Dst.Inner != nil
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

// isServed reports whether a copy involves a ResponseWriter, or the connection beneath one.
func isServed(c stream.Copy) bool {
	served := func(s *stream.Stream) bool { return s.Kind == stream.Response || s.Served }
	return c.Dst.Find(served) != nil || c.Src.Find(served) != nil
}
