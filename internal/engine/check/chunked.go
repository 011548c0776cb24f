package check

import (
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

func sendsFile(s *stream.Sighting) bool {
	kind := s.Src.End().Kind
	return kind == stream.File || kind == stream.AppendFile
}

// chunked reports a file that is sent over HTTP without its length.
func (c *checker) chunked(s *stream.Sighting, loss *dispatch.Loss) {
	if !loss.Chunked || loss.Needed || s.Module != "" && !s.Handed {
		return
	}
	why := "the reply has no Content-Length when it starts"
	f := Finding{Check: Chunked, At: s.Home, Advice: "set Content-Length before the first Write or WriteHeader, or use http.ServeContent"}
	if s.Serves {
		f.Advice = "set Content-Length yourself, since a file server leaves it out under a Content-Encoding"
	}
	if s.Dst.Kind == stream.Request {
		why = "the request has no ContentLength"
		f.Advice = "set that field from the file's size; a Content-Length header is ignored"
		if s.Posts {
			f.Advice = "make the request with http.NewRequest, and set that field from the file's size"
		}
	}
	f.Message = compose(func(w wording) string { return why + " and is chunked, so " + w.consequence(s, loss) })
	c.reportCopy(Cause{at: s.Home}, f, Evidence{Sighting: s, Loss: loss})
}
