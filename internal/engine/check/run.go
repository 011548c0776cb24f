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
	if c.AssumeTLS && isServed(copying) {
		return true // no kernel path is left under TLS
	}
	return c.Proven && openEnds(copying) > 0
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
	repeats     []*Finding           // see [Run]
	byCause     map[Cause]*Finding   // nil for a cause that an imported package reports
	settled     map[Cause]*Settled   // for this package's importers
	bare        []*stream.Sighting   // those with no wrapper; nil until hasBareTwin needs them
	leadsToMany map[stream.Site]bool // see callsToMany
}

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
	c := &checker{Config: config, Input: in, leadsToMany: callsToMany(in.Sightings)}
	c.byCause, c.settled = map[Cause]*Finding{}, map[Cause]*Settled{}
	// Of the copies that one cause spoils, the message names the plainest proven one.
	sightings := slices.Clone(in.Sightings)
	slices.SortStableFunc(sightings, func(a, b *stream.Sighting) int {
		return cmp.Or(cmp.Compare(doubts(a), doubts(b)), compareSites(a.Local, b.Local))
	})
	on := filter(registry, func(one Check) bool { return c.Checks[one.Name] })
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
