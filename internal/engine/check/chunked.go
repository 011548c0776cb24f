package check

import (
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Chunked is the name of the check.
const Chunked Name = "chunked"

func init() {
	Register(Check{
		Name:    Chunked,
		Summary: "a file is sent over HTTP with no length, and so in chunks",
		Default: true,
		Order:   40,

		eachLoss: (*checker).chunked,
	})
}

// sendsFile reports whether the source is proven to be a regular file.
func sendsFile(s *stream.Sighting) bool {
	kind := s.Src.End().Kind
	return kind == stream.File || kind == stream.AppendFile
}

// chunked reports a file that is sent over HTTP without its length.
func (c *checker) chunked(s *stream.Sighting, loss *dispatch.Loss) {
	// What a dependency does with a file of its own is no business of the user's.
	isUsersFile := s.Module == "" || s.Handed
	if !loss.Chunked || loss.Needed || !isUsersFile {
		return
	}
	why := "the reply has no Content-Length when it starts"
	if s.Dst.Kind == stream.Request {
		why = "the request has no ContentLength"
	}
	c.reportCopy(Cause{at: s.Home}, Finding{
		Check:   Chunked,
		At:      s.Home,
		Message: compose(func(w wording) string { return why + " and is chunked, so " + w.consequence(s, loss) }),
		Advice:  lengthAdvice(s),
	}, Evidence{Sighting: s, Loss: loss})
}

func lengthAdvice(s *stream.Sighting) string {
	switch {
	case s.Posts:
		return "make the request with http.NewRequest, and set its ContentLength from the file's size"
	case s.Dst.Kind == stream.Request:
		return "set that field from the file's size; a Content-Length header is ignored"
	case s.Serves:
		return "set Content-Length yourself, since a file server leaves it out under a Content-Encoding"
	}
	return "set Content-Length before the first Write or WriteHeader, or use http.ServeContent"
}
