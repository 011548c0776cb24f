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
		if !isCredible(b.Layer) || c.blamedThere(s, b) {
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
			Message: fmt.Sprintf("%s, so %s%s", fault(s.Copy, b), consequence(s, loss), others(loss, b)),
			Advice:  advice(s.Copy, b),
		})
		c.addEvidence(f, Evidence{s, loss, b})
	}
}

// blamedThere reports whether another package of the module has the finding about b.
func (c *checker) blamedThere(s *stream.Sighting, b dispatch.Blocker) bool {
	if s.Callee.Name != "" && !s.Callee.Foreign && !s.Joined && !b.Layer.Joined && s.Src.End().Made.Package != c.Package {
		return true // this package only sets the other one going
	}
	return b.Layer.Made.Package != c.Package && c.reportedThere(s, func(_ *stream.Sighting, loss *dispatch.Loss) bool {
		return slices.ContainsFunc(loss.Blockers, func(other dispatch.Blocker) bool {
			return other.Layer.Made == b.Layer.Made && isCredible(other.Layer)
		})
	})
}

// locate returns a blocker's cause and where to report it: where the wrapper is
// put on, or else where it meets the copy.
func locate(s *stream.Sighting, b dispatch.Blocker) (cause, stream.Site) {
	key := cause{at: b.Layer.PutOn, what: b.Layer.Name + " " + b.Side.Basic()}
	switch {
	case key.at.IsValid():
		return key, key.at
	case !b.Layer.Made.IsValid() && b.Layer.Layer != nil && b.Layer.Layer.Std:
		key.at = s.Local
		return key, s.Local
	case s.Args[b.Side].IsValid():
		return key, s.Args[b.Side]
	}
	return key, s.Local
}

// addEvidence adds a spoilt copy to f, which may be nil. The first one also gives the way there.
func (c *checker) addEvidence(f *Finding, e Evidence) {
	if f == nil {
		return
	}
	note := func(at stream.Site, message string) {
		const maxNotes = 8
		within := at.File == f.At.File && at.Offset <= f.At.Offset && f.At.End <= at.End && at.Line == f.At.Line
		if at.Package == c.Package && !within && len(f.Related) < maxNotes && !slices.ContainsFunc(f.Related, func(n Note) bool { return n.At == at }) {
			f.Related = append(f.Related, Note{at, message})
		}
	}
	if len(f.Evidence) == 0 {
		for _, at := range slices.Backward(e.Callers) {
			if at.File == f.At.File && at.Offset > f.At.Offset || at.File != f.At.File {
				note(at, "this call leads to the copy")
			}
		}
		if e.Local != e.At {
			note(e.Local, "this call leads to the copy")
		}
		note(e.Local, e.Call+" makes the copy here")
	} else {
		note(e.Local, e.Call+" makes another copy that this affects")
	}
	f.Evidence = append(f.Evidence, e)
}
