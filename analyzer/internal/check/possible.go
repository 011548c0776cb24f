package check

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// possible reports the wrappers that leave for code out of sight, and would
// block the likeliest kernel copy there.
func (c *checker) possible() {
	for _, e := range c.Escapes {
		imagined, what := likelyCopy(e)
		if what == "" || c.AssumeTLS && isServed(imagined) || c.Proven && isOpen(e.Stream) {
			continue
		}
		loss := c.Go.Blame(imagined)
		if loss == nil {
			continue
		}
		for _, b := range loss.Blockers {
			layer := b.Layer.Layer
			if layer != nil && layer.Use != stream.Sometimes && dispatch.Needed(b.Side, b.Layer) {
				continue
			}
			key := Cause{check: Hidden, at: b.Layer.Home, what: b.Layer.Type + " " + b.Side.Basic()}
			if _, proven := c.byCause[key]; proven || b.Layer.Home.Package != c.Package || c.hasBetterVariant(e.Side, b.Layer) {
				continue
			}
			message := fmt.Sprintf("%s, so %s could not use %s", fault(imagined, b), what, syscalls(loss))
			if isServed(imagined) {
				message += plaintext
			}
			if message += rarely(b.Layer); layer != nil && layer.Use == stream.Sometimes {
				message += ", though it only " + layer.Why
			}
			f := Finding{Check: Possible, At: b.Layer.Home, Message: message, Advice: advice(imagined, b), Wrapper: b.Layer}
			if e.At.Package == c.Package && e.At.Line != f.At.Line {
				f.Related = []Note{{e.At, "it leaves for code out of sight here"}}
			}
			c.report(key, f)
		}
	}
}

// undecided reports the blockers of a copy that the value graph proposes, and no run confirms.
func (c *checker) undecided(s *stream.Sighting) {
	loss := c.loss(s)
	if loss == nil || loss.Needed {
		return
	}
	for _, b := range loss.Blockers {
		key, at := locate(s, b)
		key.check = Hidden
		if _, proven := c.byCause[key]; proven || !isCredible(b.Layer) || isUpstream(s, b.Layer) {
			continue
		}
		c.reportCopy(key, Finding{
			Check:   Possible,
			At:      at,
			Message: fmt.Sprintf("%s, so if it gets there, %s", fault(s.Copy, b), consequence(s, loss)),
			Advice:  advice(s.Copy, b),
		}, Evidence{s, loss, b})
	}
}

// hasBetterVariant reports whether the wrapper is one of a family, built on one
// Read or Write, from which a constructor picks by what the inner stream can do.
func (c *checker) hasBetterVariant(side stream.Side, w *stream.Stream) bool {
	return w.Layer != nil && w.Layer.Basis != "" && slices.ContainsFunc(c.Escapes, func(e stream.Escape) bool {
		other := e.Stream
		return e.Side == side && other.Layer != nil && other.Layer.Transfer != nil && w.Layer.Transfer == nil &&
			other.Layer.Basis == w.Layer.Basis && other.Made.File == w.Made.File
	})
}

// likelyCopy returns the copy that code out of sight would most likely make with a stream, and a phrase for it.
func likelyCopy(e stream.Escape) (stream.Copy, string) {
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
		return stream.Copy{Dst: w, Src: stream.Limited(file)}, "a file served through it"
	case end.Kind.IsSocket() || end.IsConn:
		return stream.Between(e.Side, e.Stream, tcp), [...]string{"a relay from it", "a relay to it"}[e.Side]
	case e.Side == stream.Source && e.Served && (end.Kind == stream.File || len(end.Kinds) == 1):
		return stream.Copy{Dst: tcp, Src: stream.Limited(e.Stream)}, "a file server that opens it"
	case end.Kind == stream.File:
		return stream.Between(e.Side, e.Stream, file), [...]string{"a copy from it to a file", "a copy to it from a file"}[e.Side]
	}
	return stream.Copy{}, ""
}
