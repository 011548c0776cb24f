package check

import (
	"fmt"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A pin is a //zcvet:require and one copy that it covers.
type pin struct{ directive, copy stream.Site }

// A failure is one cause of one pinned copy not being the kernel's.
type failure struct {
	key   Cause
	entry stream.Site // the copy, or the call that enters the pinned function
	Finding
	Evidence
}

// require reports each cause for which a copy under a //zcvet:require is not
// judged kernel, and the directives that cover no copy.
func (c *checker) require() {
	used := map[line]bool{}
	hasCaller, hasStreams := map[pin]bool{}, map[pin]bool{}
	for _, s := range c.Sightings {
		for _, q := range s.Required {
			p := pin{q.Directive, s.At}
			used[lineOf(q.Directive)] = true
			hasCaller[p] = hasCaller[p] || q.Blame.IsValid() && !s.Trial
			hasStreams[p] = hasStreams[p] || !isInMemory(s.Copy)
		}
	}

	var failures []failure
	type reason struct {
		pin
		wrapper stream.Site
	}
	failsAlone := map[reason]bool{}
	// A copy that fails whatever its callers pass is reported once, where it is.
	for _, alone := range []bool{true, false} {
		for _, s := range c.Sightings {
			for _, q := range s.Required {
				p, entry := pin{q.Directive, s.At}, q.Blame
				// A store in memory behind the same interface has no kernel path to lose.
				if alone == entry.IsValid() || !alone && s.Trial || isInMemory(s.Copy) && hasStreams[p] {
					continue
				}
				judged := *s
				if !c.IsCommand {
					judged.Copy = s.Rebuild(assumeStream)
				}
				got := Judge(c.Go, &judged, false)
				// What a parameter holds is for each caller to show.
				if got.Outcome == dispatch.Kernel || alone && got.Outcome == dispatch.Unknown && hasCaller[p] {
					continue
				}
				if alone {
					entry = s.Local
				}
				for _, f := range c.failures(&judged, q.Directive, entry, got, alone) {
					why := reason{pin: p}
					if w := f.Blocker.Layer; w != nil {
						why.wrapper = w.Made
					}
					if alone || !failsAlone[why] {
						failures, failsAlone[why] = append(failures, f), failsAlone[why] || alone
					}
				}
			}
		}
	}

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

func isInMemory(c stream.Copy) bool {
	return c.Src.End().Kind == stream.Memory || c.Dst.End().Kind == stream.Memory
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
		// The entry stands for its package's only wrapper, and for any that is put on in that very line.
		if put := b.Layer.PutOn; !at.IsValid() || at.Package == entry.Package && own == 1 || put != entry && lineOf(put) == lineOf(entry) {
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

// Judge returns the verdict on a sighting, with its steps if explain is set. One that is undecided is unknown.
func Judge(v dispatch.Version, s *stream.Sighting, explain bool) dispatch.Verdict {
	judge := v.Simulate
	if explain {
		judge = v.Explain
	}
	got := judge(s.Copy)
	if s.Undecided {
		got.Outcome, got.Syscall, got.Reason = dispatch.Unknown, "", "these ends may meet here, but no run confirms or refutes it"
	}
	if explain && s.OwnBuffer && v.HandsOver(s.Copy) {
		got.Steps = append(got.Steps, "The buffer that io.CopyBuffer was given goes unused, since a method took over the copy.")
	}
	return got
}
