package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Require is the name of the check.
const Require Name = "require"

func init() {
	Register(Check{
		Name:    Require,
		Summary: "a copy under //zcvet:require is not known to use the kernel",
		Default: true,
		Order:   60,

		afterCopies: (*checker).require,
	})
}

// A pin is a //zcvet:require and one copy that it covers.
type pin struct{ directive, copy stream.Site }

// A failure is one cause of one pinned copy not being the kernel's.
type failure struct {
	key   Cause
	entry stream.Site // the copy, or the call that enters the pinned function
	Finding
	Evidence
}

// A pinned is a sighting, under one of the directives that cover it.
type pinned struct {
	*stream.Sighting
	pin
	caller stream.Site // the call in this package that enters the pinned function, if any
}

func pinnedOf(sightings []*stream.Sighting) (all []pinned) {
	for _, s := range sightings {
		for _, q := range s.Required {
			// The trial of another function says nothing of one that it calls, which has its own.
			if !s.Trial || !q.Blame.IsValid() {
				all = append(all, pinned{s, pin{q.Directive, s.At}, q.Blame})
			}
		}
	}
	// A copy that fails whatever its callers pass is reported once, where it is. So those come first.
	isAlone := func(p pinned) bool { return !p.caller.IsValid() }
	return slices.Concat(filter(all, isAlone), slices.DeleteFunc(all, isAlone))
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

// A pinJudge holds the copies of one package to their pins.
type pinJudge struct {
	*checker
	hasCaller  map[pin]bool
	hasStreams map[pin]bool // some path brings no store in memory
	hasStore   map[pin]bool // a confirmed one does
	failed     map[way]bool
	failsAlone map[reason]bool
	all        []failure
}

type way struct {
	pin
	caller stream.Site
}

type reason struct {
	pin
	wrapper stream.Site
}

// pinFailures returns each cause for which a pinned copy is not the kernel's. A case
// that is only possible counts where no confirmed one has failed the pin already.
func (c *checker) pinFailures() []failure {
	j := pinJudge{c, map[pin]bool{}, map[pin]bool{}, map[pin]bool{}, map[way]bool{}, map[reason]bool{}, nil}
	confirmed := pinnedOf(c.Sightings)
	for _, p := range confirmed {
		j.hasCaller[p.pin] = j.hasCaller[p.pin] || p.caller.IsValid()
		j.hasStreams[p.pin] = j.hasStreams[p.pin] || !p.Trial && !isStored(p.Copy)
		j.hasStore[p.pin] = j.hasStore[p.pin] || isStored(p.Copy)
	}
	for _, p := range confirmed {
		if !p.Superseded {
			j.judge(p)
		}
	}
	for _, p := range pinnedOf(c.Possible) {
		if !j.failed[way{pin: p.pin}] && !j.failed[way{p.pin, p.caller}] {
			j.judge(p)
		}
	}
	return j.all
}

func (j *pinJudge) judge(p pinned) {
	if isStored(p.Copy) && j.hasStreams[p.pin] && j.hasStore[p.pin] {
		return // a store in memory behind the same interface has no kernel path to lose
	}
	judged := *p.Sighting
	if !j.IsCommand {
		judged.Copy = p.Rebuild(assumeStream)
	}
	got, alone := Judge(j.Go, &judged, false), !p.caller.IsValid()
	// What a parameter holds is for each caller to show.
	isLeftToCallers := alone && got.Outcome == dispatch.Unknown && j.hasCaller[p.pin] && (p.Open || !p.Strict)
	if got.Outcome == dispatch.Kernel || isLeftToCallers {
		return
	}
	j.failed[way{p.pin, p.caller}] = true
	for _, f := range j.failures(&judged, p.directive, cmp.Or(p.caller, p.Local), got, alone) {
		why := reason{pin: p.pin}
		if w := f.Blocker.Layer; w != nil {
			why.wrapper = w.Made
		}
		if alone || !j.failsAlone[why] {
			j.all, j.failsAlone[why] = append(j.all, f), j.failsAlone[why] || alone
		}
	}
}

// require reports each cause for which a copy under a //zcvet:require is not
// judged kernel, and the directives that cover no copy.
func (c *checker) require() {
	used := map[line]bool{}
	for _, s := range c.Sightings {
		for _, q := range s.Required {
			used[lineOf(q.Directive)] = true
		}
	}
	failures := c.pinFailures()

	// An ignore at the entry accepts what stands there. It is about the whole call
	// only if every cause lies in another package, so that none could stand there.
	hasOwn := map[line]bool{}
	for _, f := range failures {
		hasOwn[lineOf(f.entry)] = hasOwn[lineOf(f.entry)] || f.At.Package == f.entry.Package
	}
	for _, f := range failures {
		if !hasOwn[lineOf(f.entry)] && c.Ignores.At(Require, f.entry) {
			c.accept(Require, f.key, f.Evidence)
		} else {
			c.reportCopy(f.key, f.Finding, f.Evidence)
		}
	}
	for _, at := range c.Requires {
		if !used[lineOf(at)] {
			c.report(Cause{at: at}, Finding{Check: Require, At: at, Message: "this //zcvet:require covers no copy"})
		}
	}
}

type line struct {
	file   string
	number int
}

func lineOf(at stream.Site) line { return line{at.File, at.Line} }

// isStored reports whether a copy reads or fills a store in memory. A buffer that stands in for a reply is none.
func isStored(c stream.Copy) bool {
	isReply := func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Reply }
	return c.Src.End().Store || c.Dst.End().Store && c.Dst.Find(isReply) == nil
}

// assumeStream takes what comes out of an interface for a file or socket.
// The importer that fills the interface in is judged on what it really holds.
func assumeStream(_, now *stream.Stream) *stream.Stream {
	if now.Kind != stream.Unknown || !now.Dynamic {
		return now
	}
	return &stream.Stream{Kind: stream.Open, Name: "what the interface returns", Open: true, Given: true, Kinds: []stream.Kind{stream.File, stream.TCP}}
}

// failures returns one for each blocker of a copy, each at a place of its own. So
// accepting one, by a directive or a baseline, does not accept the next.
func (c *checker) failures(s *stream.Sighting, directive, entry stream.Site, got dispatch.Verdict, alone bool) (all []failure) {
	call := fmt.Sprintf("%s (%s)", s.Call, s.At)
	loss := c.Go.Blame(s.Copy)
	add := func(at, owner stream.Site, what, problem, advice string, b dispatch.Blocker) {
		all = append(all, failure{
			Cause{at: owner, what: fmt.Sprint(lineOf(directive), lineOf(s.At), what)}, entry,
			Finding{Check: Require, At: at, Message: fmt.Sprintf("a kernel copy is required (%s), but %s", directive, problem), Advice: advice},
			Evidence{s, loss, b},
		})
	}
	slow := call + " runs in user space: "
	switch {
	case got.Outcome == dispatch.Unknown:
		add(entry, entry, "", fmt.Sprintf("what %s does is unknown: %s", call, got.Reason), "", dispatch.Blocker{})
		return all
	case s.Op == stream.Loop:
		add(entry, entry, "", slow+"a loop stands in for io.Copy", "", dispatch.Blocker{})
		return all
	case loss == nil:
		add(entry, entry, "", slow+got.Reason, "", dispatch.Blocker{})
		return all
	}
	own := 0
	for _, b := range loss.Blockers {
		if b.Layer.Home.Package == entry.Package {
			own++
		}
	}
	for _, b := range loss.Blockers {
		at, owner := b.Layer.Home, b.Layer.Home
		isOnlyOneOfPackage := at.Package == entry.Package && own == 1
		isPutOnInThatLine := b.Layer.PutOn != entry && lineOf(b.Layer.PutOn) == lineOf(entry)
		if !at.IsValid() || isOnlyOneOfPackage || isPutOnInThatLine { // the entry stands for it
			if at = entry; !alone || !owner.IsValid() {
				owner = entry
			}
		}
		way := ""
		if !dispatch.Needed(b.Side, b.Layer) {
			way = advice(s.Copy, b)
		}
		add(at, owner, b.Layer.Type+b.Side.Basic(), slow+briefly.blocker(s.Copy, b), way, b)
	}
	if loss.Chunked {
		add(s.Home, s.Home, "length", slow+noLength, "", dispatch.Blocker{})
	}
	return all
}
