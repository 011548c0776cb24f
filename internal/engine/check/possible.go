package check

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Possible is the name of the check.
const Possible Name = "possible"

func init() {
	Register(Check{
		Name:    Possible,
		Summary: "a wrapper that would block a kernel copy leaves for code out of sight",
		Order:   130,

		eachUndecided: (*checker).undecided,
		afterCopies:   (*checker).possible,
	})
}

// possible reports the wrappers that leave for code out of sight, and would
// block the likeliest kernel copy there.
func (c *checker) possible() {
	for _, e := range c.Escapes {
		imagined, loss := c.likeliestLoss(e)
		if loss == nil || needsBytes(e) {
			continue
		}
		underTLS, unproven := c.AssumeTLS && isServed(imagined.Copy), c.Proven && isOpen(e.Stream)
		if underTLS || unproven {
			continue
		}
		for _, b := range loss.Blockers {
			c.reportEscape(e, imagined, loss, b)
		}
	}
}

// reportEscape reports one blocker of the copy that an escaped stream is likely to meet.
func (c *checker) reportEscape(e stream.Escape, imagined likelyCopy, loss *dispatch.Loss, b dispatch.Blocker) {
	w := b.Layer
	if w.Layer != nil && w.Layer.OptIn != nil {
		return // it is meant for package zerocopy, and its method alone lets it out of sight
	}
	key := Cause{at: w.Home, what: w.Type}
	if w.Home.Package != c.Package || c.isProven(key) || c.hasBetterVariant(e.Side, w) {
		return
	}
	lost := fmt.Sprintf("%s could not use %s", imagined.phrase, syscalls(loss))
	if isServed(imagined.Copy) {
		lost += plaintext
	}
	if end := e.Stream.End(); end.Kind == stream.File && end.Open {
		lost += ", if it wraps a file on disk"
	}
	f := Finding{
		Check:      Possible,
		At:         w.Home,
		Message:    compose(func(words wording) string { return words.fault(imagined.Copy, b) + ", so " + lost }),
		Remarks:    rarely(w),
		Advice:     advice(imagined.Copy, b),
		Wrapper:    w,
		Directions: direction(b.Side),
	}
	if e.At.Package == c.Package && e.At.Line != f.At.Line {
		f.Related = []Note{{e.At, "it leaves for code out of sight here"}}
	}
	c.report(key, f)
}

// isProven reports whether the check hidden has the same cause, so that a guess adds nothing.
func (c *checker) isProven(key Cause) bool {
	key.check = Hidden
	_, proven := c.byCause[key]
	return proven
}

// needsBytes reports whether some layer would keep a copy in user space whatever was mended.
func needsBytes(e stream.Escape) bool {
	return e.Stream.Find(func(s *stream.Stream) bool { return dispatch.Needed(e.Side, s) }) != nil
}

// undecided reports the blockers of a copy that the value graph proposes, and no run confirms.
func (c *checker) undecided(s *stream.Sighting) {
	loss := c.loss(s)
	if loss == nil || loss.Needed {
		return
	}
	for _, b := range loss.Blockers {
		key, at := locate(s, b)
		if c.isProven(key) || !isCredible(b.Layer) || isUpstream(s, b.Layer) {
			continue
		}
		c.reportCopy(key, Finding{
			Check:      Possible,
			At:         at,
			Message:    compose(func(w wording) string { return w.fault(s.Copy, b) + ", so if it gets there, " + w.consequence(s, loss) }),
			Directions: direction(b.Side),
			Advice:     advice(s.Copy, b),
		}, Evidence{s, loss, b})
	}
}

// hasBetterVariant reports whether the wrapper is one of a family, built on one
// Read or Write, from which a constructor picks by what the inner stream can do.
func (c *checker) hasBetterVariant(side stream.Side, w *stream.Stream) bool {
	if w.Layer == nil || w.Layer.Basis == "" || w.Layer.Transfer != nil {
		return false
	}
	return slices.ContainsFunc(c.Escapes, func(e stream.Escape) bool {
		other := e.Stream
		isOfFamily := other.Layer != nil && other.Layer.Basis == w.Layer.Basis && other.Made.File == w.Made.File
		return e.Side == side && isOfFamily && other.Layer.Transfer != nil
	})
}

// A likelyCopy is one that code out of sight may well make.
type likelyCopy struct {
	stream.Copy
	phrase string
}

// likeliestLoss returns the first of the likely copies of a stream that would lose the kernel path, if any.
func (c *checker) likeliestLoss(e stream.Escape) (likelyCopy, *dispatch.Loss) {
	for _, imagined := range likelyCopies(e) {
		if loss := c.Go.Blame(imagined.Copy); loss != nil {
			return imagined, loss
		}
	}
	return likelyCopy{}, nil
}

// likelyCopies returns what is most often done with such a stream: a file is served
// to a reply, a connection is relayed, and a file is served or else copied to another.
func likelyCopies(e stream.Escape) (all []likelyCopy) {
	file := &stream.Stream{Kind: stream.File, Name: "*os.File"}
	tcp := &stream.Stream{Kind: stream.TCP, Name: "*net.TCPConn"}
	end := e.Stream.End()
	switch {
	case e.Stream.HTTP() != nil:
		w := e.Stream.Rebuild(func(_, now *stream.Stream) *stream.Stream {
			if now.Kind == stream.Response {
				now.Length = stream.LengthSet
			}
			return now
		})
		return []likelyCopy{{stream.Copy{Dst: w, Src: stream.Limited(file)}, "a file served through it"}}
	case end.Kind.IsSocket() || end.IsConn:
		phrase := [...]string{"a relay from it", "a relay to it"}[e.Side]
		return []likelyCopy{{stream.Between(e.Side, e.Stream, tcp), phrase}}
	}
	// An open end that is no connection and has one kind is a file.
	mayBeFile := end.Kind == stream.File || len(end.Kinds) == 1
	if e.Side == stream.Source && e.Served && mayBeFile {
		all = append(all, likelyCopy{stream.Copy{Dst: tcp, Src: stream.Limited(e.Stream)}, "a file server that opens it"})
	}
	if end.Kind == stream.File {
		phrase := [...]string{"a copy from it to a file", "a copy to it from a file"}[e.Side]
		all = append(all, likelyCopy{stream.Between(e.Side, e.Stream, file), phrase})
	}
	return all
}
