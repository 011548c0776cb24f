package check

import (
	"path"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Hidden is the name of the check.
const Hidden Name = "hidden"

func init() {
	Register(Check{
		Name:    Hidden,
		Summary: "a wrapper that does not need the bytes costs the kernel path",
		Default: true,
		Order:   10,

		eachLoss:    (*checker).hidden,
		afterCopies: (*checker).nameBothMethods,
	})
}

// hidden reports each blocker of a copy in which no layer needs the bytes.
func (c *checker) hidden(s *stream.Sighting, loss *dispatch.Loss) {
	for _, b := range needless(s, loss) {
		if isUpstream(s, b.Layer) {
			continue
		}
		key, at := locate(s, b)
		c.reportCopy(key, Finding{
			Check:      Hidden,
			At:         at,
			Message:    compose(func(w wording) string { return w.fault(s.Copy, b) + ", so " + w.consequence(s, loss) }),
			Remarks:    slices.Concat(rarely(b.Layer), others(loss, b)),
			Advice:     adviceAt(s, b),
			Directions: direction(b.Side),
		}, Evidence{s, loss, b})
	}
}

// needless returns the blockers that a copy could do without. It has none if some layer needs the bytes.
func needless(s *stream.Sighting, loss *dispatch.Loss) []dispatch.Blocker {
	return slices.DeleteFunc(slices.Clone(loss.Blockers), func(b dispatch.Blocker) bool {
		return loss.Needed || !isCredible(b.Layer) || isInternal(s, b.Layer)
	})
}

// nameBothMethods rewords the finding of each wrapper that lacks a method on both sides.
func (c *checker) nameBothMethods() {
	for _, f := range c.findings {
		if f.Check == Hidden {
			f.nameBothMethods()
		}
	}
}

func (f *Finding) nameBothMethods() {
	var lacking Directions
	for _, e := range f.Evidence {
		if lacksMethod(e.Copy, e.Blocker) {
			lacking |= direction(e.Blocker.Side)
		}
	}
	first := f.Evidence[0]
	if lacking == Reading|Writing && lacksMethod(first.Copy, first.Blocker) {
		f.Message = compose(func(w wording) string {
			return w.layerName(first.Blocker.Layer) + " has no ReadFrom or WriteTo method, so " + w.consequence(first.Sighting, first.Loss)
		})
	}
}

// locate returns a blocker's cause and where to report it: where the module makes the
// wrapper or calls the dependency that does, or else where it meets the copy.
func locate(s *stream.Sighting, b dispatch.Blocker) (Cause, stream.Site) {
	key := Cause{at: b.Layer.Home, what: b.Layer.Type}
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

// addEvidence adds a spoilt copy to f. The first one also gives the way there.
func (f *Finding) addEvidence(e Evidence) {
	note := func(at stream.Site, message string) {
		const maxNotes = 8
		within := at.File == f.At.File && at.Offset <= f.At.Offset && f.At.End <= at.End && at.Line == f.At.Line
		if at.IsValid() && !within && len(f.Related) < maxNotes && !slices.ContainsFunc(f.Related, func(n Note) bool { return n.At == at }) {
			f.Related = append(f.Related, Note{at, message})
		}
	}
	if len(f.Evidence) == 0 {
		// From the function that puts the wrapper on, if that is among the callers.
		way := slices.AppendSeq([]stream.Site{e.Local}, e.Callers.Sites())
		if w := e.Blocker.Layer; w == nil {
			way = nil // the copy itself is at fault, whoever calls it
		} else if i := slices.IndexFunc(way, func(at stream.Site) bool { return at.Func == w.PutOn.Func }); i >= 0 {
			way = way[:i+1]
		}
		for i, at := range slices.Backward(way) {
			switch {
			case i > 0 && way[i-1].Func != at.Func:
				note(at, at.Func+" calls "+way[i-1].Func)
			case i == 0 && !e.Home.IsValid():
				note(at, at.Func+" leads to "+e.Callee.Display+", which makes the copy")
			case i == 0 && at != e.Home:
				note(at, at.Func+" leads to "+e.Home.Func+" in package "+path.Base(e.Home.Package))
			}
		}
	}
	if put := e.Blocker.Layer; put != nil && put.PutOn.IsValid() && put.PutOn != e.Local {
		note(put.PutOn, put.PutOn.Func+" brings the wrapper in")
	}
	switch {
	case e.Home != e.At:
		note(e.Home, e.Home.Func+" calls "+e.Callee.Display+", which makes the copy")
	case len(f.Evidence) == 0:
		note(e.At, e.Call+" in "+e.At.Func+" makes the copy")
	default:
		note(e.At, e.Call+" in "+e.At.Func+" loses the kernel path too")
	}
	f.Evidence = append(f.Evidence, e)
}
