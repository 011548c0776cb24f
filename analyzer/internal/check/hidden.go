package check

import (
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/dispatch"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// hidden reports each blocker of a copy in which no layer needs the bytes.
func (c *checker) hidden(s *stream.Sighting, loss *dispatch.Loss) {
	if loss.Needed {
		return
	}
	for _, b := range loss.Blockers {
		if !isCredible(b.Layer) {
			continue
		}
		if isUpstream(s, b.Layer) {
			c.upstream(s, loss, fault(s.Copy, b), b.Layer)
			continue
		}
		key, at := locate(s, b)
		f := c.report(key, Finding{
			Check:   Hidden,
			At:      at,
			Message: fmt.Sprintf("%s, so %s%s%s", fault(s.Copy, b), consequence(s, loss), rarely(b.Layer), others(loss, b)),
			Advice:  advice(s.Copy, b),
		})
		c.addEvidence(f, Evidence{s, loss, b})
	}
}

// locate returns a blocker's cause and where to report it: where the module makes the
// wrapper or calls the dependency that does, or else where it meets the copy.
func locate(s *stream.Sighting, b dispatch.Blocker) (Cause, stream.Site) {
	key := Cause{at: b.Layer.Home, what: b.Layer.Type + " " + b.Side.Basic()}
	switch {
	case key.at.IsValid():
		return key, key.at
	case !b.Layer.Made.IsValid() && b.Layer.Layer != nil && b.Layer.Layer.Std:
		key.at = s.Home
		return key, s.Home
	case s.Args[b.Side].IsValid():
		return key, s.Args[b.Side]
	}
	return key, s.Home
}

// addEvidence adds a spoilt copy to f, which may be nil. The first one also gives the way there.
func (c *checker) addEvidence(f *Finding, e Evidence) {
	if f == nil {
		return
	}
	note := func(at stream.Site, message string) {
		const maxNotes = 8
		within := at.File == f.At.File && at.Offset <= f.At.Offset && f.At.End <= at.End && at.Line == f.At.Line
		if at.IsValid() && !within && len(f.Related) < maxNotes && !slices.ContainsFunc(f.Related, func(n Note) bool { return n.At == at }) {
			f.Related = append(f.Related, Note{at, message})
		}
	}
	leads := func(at stream.Site) { note(at, at.Func+" leads to the copy through this call") }
	if len(f.Evidence) == 0 {
		for _, at := range slices.Backward(e.Callers) {
			if at.File == f.At.File && at.Offset > f.At.Offset || at.File != f.At.File {
				leads(at)
			}
		}
		if e.Local != e.Home {
			leads(e.Local)
		}
	}
	if put := e.Blocker.Layer; put != nil && put.PutOn.IsValid() && put.PutOn != e.Local {
		note(put.PutOn, put.PutOn.Func+" puts it on here")
	}
	switch {
	case e.Home != e.At:
		leads(e.Home)
	case len(f.Evidence) == 0:
		note(e.At, e.Call+" in "+e.At.Func+" makes the copy")
	default:
		note(e.At, e.Call+" in "+e.At.Func+" makes another copy that this affects")
	}
	f.Evidence = append(f.Evidence, e)
}
