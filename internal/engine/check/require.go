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

// A pinned function is judged on its own, and again for each call that enters it:
//
//	//zcvet:require
//	func send(w io.Writer, f *os.File) { io.Copy(w, f) }
//
//	send(conn, f)           // holds
//	send(&counter{conn}, f) // fails, and the finding stands here
//
// Had send itself put the counter on, the one finding would stand in send, and none at its callers.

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

// pinnedOf pairs each sighting with each directive that covers it.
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

// A pinJudge holds the copies of one package to their pins.
type pinJudge struct {
	*checker
	hasCaller  map[pin]bool
	hasStreams map[pin]bool // some path brings no store in memory
	hasStore   map[pin]bool // a confirmed one does
	failed     map[pinnedCall]bool
	failsAlone map[pinnedWrapper]bool // whatever the callers pass
	all        []failure
}

// A pinnedCall is a pin as one call enters it. With no caller, it is the pinned function on its own.
type pinnedCall struct {
	pin
	caller stream.Site
}

// A pinnedWrapper is a pin and the place where its blocker is made, if it has one.
type pinnedWrapper struct {
	pin
	wrapper stream.Site
}

// pinFailures returns each cause for which a pinned copy is not the kernel's. A case
// that is only possible counts where no confirmed one has failed the pin already.
func (c *checker) pinFailures() []failure {
	j := pinJudge{
		checker:   c,
		hasCaller: map[pin]bool{}, hasStreams: map[pin]bool{}, hasStore: map[pin]bool{},
		failed: map[pinnedCall]bool{}, failsAlone: map[pinnedWrapper]bool{},
	}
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
		if !j.failed[pinnedCall{pin: p.pin}] && !j.failed[pinnedCall{p.pin, p.caller}] {
			j.judge(p)
		}
	}
	return j.all
}

// judge adds the failures of one sighting under one pin.
func (j *pinJudge) judge(p pinned) {
	if isStored(p.Copy) && j.hasStreams[p.pin] && j.hasStore[p.pin] {
		return // a store in memory behind the same interface has no kernel path to lose
	}
	judged := *p.Sighting
	if !j.IsCommand {
		judged.Copy = p.Rebuild(assumeStream)
	}
	got, alone := Judge(j.Go, &judged, false), !p.caller.IsValid()
	if got.Outcome == dispatch.Kernel {
		return
	}
	// What a parameter holds is for each caller to show. A strict run that began with real arguments has no such excuse.
	mayBeParameter := got.Outcome == dispatch.Unknown && (p.Open || !p.Strict)
	if alone && mayBeParameter && j.hasCaller[p.pin] {
		return
	}
	j.failed[pinnedCall{p.pin, p.caller}] = true
	for _, f := range j.failures(&judged, p.directive, cmp.Or(p.caller, p.Local), got, alone) {
		why := pinnedWrapper{pin: p.pin}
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

// isStored reports whether a copy reads or fills a store in memory. A buffer that stands in for a reply is none.
func isStored(c stream.Copy) bool {
	isReply := func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Reply }
	fillsStore := c.Dst.End().Store && c.Dst.Find(isReply) == nil
	return c.Src.End().Store || fillsStore
}

// assumeStream takes what comes out of an interface for a file or socket.
// The importer that fills the interface in is judged on what it really holds.
func assumeStream(_, now *stream.Stream) *stream.Stream {
	if now.Kind != stream.Unknown || !now.Dynamic {
		return now
	}
	kinds := []stream.Kind{stream.File, stream.TCP}
	return &stream.Stream{Kind: stream.Open, Name: "what the interface returns", Open: true, Given: true, Kinds: kinds}
}

// failures returns one for each blocker of a copy, each at a place of its own. So
// accepting one, by a directive or a baseline, does not accept the next.
func (c *checker) failures(s *stream.Sighting, directive, entry stream.Site, got dispatch.Verdict, alone bool) []failure {
	loss := c.Go.Blame(s.Copy)
	newFailure := func(at, owner stream.Site, what, problem string) failure {
		message := fmt.Sprintf("a kernel copy is required (%s), but %s", directive, problem)
		return failure{
			key:      Cause{at: owner, what: fmt.Sprint(lineOf(directive), lineOf(s.At), what)},
			entry:    entry,
			Finding:  Finding{Check: Require, At: at, Message: message},
			Evidence: Evidence{Sighting: s, Loss: loss},
		}
	}
	call := fmt.Sprintf("%s (%s)", s.Call, s.At)
	slow := call + " runs in user space: "
	switch {
	case got.Outcome == dispatch.Unknown:
		return []failure{newFailure(entry, entry, "", fmt.Sprintf("what %s does is unknown: %s", call, got.Reason))}
	case s.Op == stream.Loop:
		return []failure{newFailure(entry, entry, "", slow+"a loop stands in for io.Copy")}
	case loss == nil:
		return []failure{newFailure(entry, entry, "", slow+got.Reason)}
	}
	var all []failure
	for _, b := range loss.Blockers {
		at, owner := b.Layer.Home, b.Layer.Home
		if standsAtEntry(b.Layer, loss, entry) {
			at = entry
			// Each caller is a cause of its own, so that accepting one does not accept the next.
			if !alone || !owner.IsValid() {
				owner = entry
			}
		}
		f := newFailure(at, owner, b.Layer.Type+b.Side.Basic(), slow+briefly.blocker(s.Copy, b))
		f.Blocker = b
		if !dispatch.Needed(b.Side, b.Layer) {
			f.Advice = advice(s.Copy, b)
		}
		all = append(all, f)
	}
	if loss.Chunked {
		all = append(all, newFailure(s.Home, s.Home, "length", slow+noLength))
	}
	return all
}

// standsAtEntry reports whether the failure for the blocker w is reported at the entry, and not where w is made.
func standsAtEntry(w *stream.Stream, loss *dispatch.Loss, entry stream.Site) bool {
	isOwn := func(b dispatch.Blocker) bool { return b.Layer.Home.Package == entry.Package }
	isOnlyOneOfPackage := w.Home.Package == entry.Package && len(filter(loss.Blockers, isOwn)) == 1
	isPutOnInThatLine := w.PutOn != entry && lineOf(w.PutOn) == lineOf(entry)
	return !w.Home.IsValid() || isOnlyOneOfPackage || isPutOnInThatLine
}
