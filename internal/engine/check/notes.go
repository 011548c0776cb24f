package check

import (
	"path"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A finding stands where the wrapper is made, which may be far from the copy. Its notes lead from one to the other:
//
//	main.go:12: *counter has no ReadFrom method, so io.Copy (send.go:30) cannot use sendfile
//		main.go:13: serve calls send
//		send.go:30: io.Copy in send makes the copy
//		send.go:41: io.Copy in resend loses the kernel path too

// maxNotes keeps the finding on a wrapper that spoils hundreds of copies readable.
const maxNotes = 8

// addEvidence adds a spoilt copy to f. The first one also gives the way there.
func (f *Finding) addEvidence(e Evidence) {
	isFirst := len(f.Evidence) == 0
	// With no wrapper the copy itself is at fault, whoever calls it.
	if w := e.Blocker.Layer; w != nil {
		if isFirst {
			f.noteCalls(e)
		}
		if w.PutOn != e.Local {
			f.note(w.PutOn, w.PutOn.Func+" brings the wrapper in")
		}
	}
	switch {
	case e.Home != e.At:
		f.note(e.Home, e.Home.Func+" calls "+e.Callee.Display+", which makes the copy")
	case isFirst:
		f.note(e.At, e.Call+" in "+e.At.Func+" makes the copy")
	default:
		f.note(e.At, e.Call+" in "+e.At.Func+" loses the kernel path too")
	}
	f.Evidence = append(f.Evidence, e)
}

// noteCalls notes the calls that lead to a copy, outermost first. They start
// in the function that puts the wrapper on, if that is among the callers.
func (f *Finding) noteCalls(e Evidence) {
	calls := slices.AppendSeq([]stream.Site{e.Local}, e.Callers.Sites()) // innermost first
	if i := slices.IndexFunc(calls, func(at stream.Site) bool { return at.Func == e.Blocker.Layer.PutOn.Func }); i >= 0 {
		calls = calls[:i+1]
	}
	for i := len(calls) - 1; i > 0; i-- {
		if at, callee := calls[i], calls[i-1].Func; at.Func != callee {
			f.note(at, at.Func+" calls "+callee)
		}
	}
	switch last := e.Local; {
	case !e.Home.IsValid():
		f.note(last, last.Func+" leads to "+e.Callee.Display+", which makes the copy")
	case last != e.Home:
		f.note(last, last.Func+" leads to "+e.Home.Func+" in package "+path.Base(e.Home.Package))
	}
}

// note adds a note, unless the reader is already shown that place.
func (f *Finding) note(at stream.Site, message string) {
	enclosesFinding := lineOf(at) == lineOf(f.At) && at.Offset <= f.At.Offset && f.At.End <= at.End
	isShown := enclosesFinding || slices.ContainsFunc(f.Related, func(n Note) bool { return n.At == at })
	if at.IsValid() && !isShown && len(f.Related) < maxNotes {
		f.Related = append(f.Related, Note{at, message})
	}
}
