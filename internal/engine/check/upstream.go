package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Upstream is the name of the check.
const Upstream Name = "upstream"

func init() {
	Register(Check{
		Name:    Upstream,
		Summary: "a dependency loses the kernel path for a file that it is handed",
		Default: true,
		Order:   30,

		eachLoss: (*checker).upstream,
	})
}

// isUpstream reports whether a dependency both puts on a layer and makes the copy, so that
// the user has no line to change but the call. That is so of the first here, and not of the second:
//
//	lib.Send(conn, name)
//	lib.Copy(conn, lib.Measure(file))
func isUpstream(s *stream.Sighting, layer *stream.Stream) bool {
	isUsersCopy := s.Module == ""
	isUsersLayer := layer.Made.IsValid() && layer.Home == layer.Made
	switch {
	case isUsersCopy, isUsersLayer:
		return false
	case !layer.Home.IsValid(), layer.Home == s.Home:
		return true // no other call of the user's asks for it
	}
	// Another call leads to the layer, but the package that copies makes it, and the analysed package does not bring it in.
	return !layer.PutOn.IsValid() && layer.Made.Package == s.At.Package
}

// upstream reports the call that hands a file to a dependency whose own loop or wrapper then loses the kernel path.
func (c *checker) upstream(s *stream.Sighting, loss *dispatch.Loss) {
	if s.Module != "" && c.isNeedlessLoop(s, loss) {
		c.reportUpstream(s, loss, func(wording) string { return "a loop of Read and Write calls stands in for io.Copy" }, nil)
	}
	for _, b := range needless(s, loss) {
		if isUpstream(s, b.Layer) {
			c.reportUpstream(s, loss, func(w wording) string { return w.fault(s.Copy, b) }, b.Layer)
		}
	}
}

// reportUpstream reports a cause once in a package, since the user can only go round it.
func (c *checker) reportUpstream(s *stream.Sighting, loss *dispatch.Loss, why func(wording) string, layer *stream.Stream) {
	if !canGoRound(s) {
		return
	}
	way := "open the file here and copy it to the bare destination"
	if isServed(s.Copy) {
		way = "serve these files with http.FileServer or http.ServeFile, on a writer that " + s.Module + " has not wrapped"
	}
	key := Cause{what: s.Module + " " + why(inFull)}
	if layer != nil {
		key.what = s.Module + " " + layer.Name
	}
	c.reportCopy(key, Finding{
		Check: Upstream,
		At:    s.Home,
		Message: compose(func(w wording) string {
			return fmt.Sprintf("inside %s, %s, so %s", s.Callee.Display, why(w), w.consequence(s, loss))
		}),
		Advice: way,
	}, Evidence{s, loss, dispatch.Blocker{Layer: layer}})
}

// canGoRound reports whether the user could make a dependency's copy instead, which is all that upstream can advise.
// That is shown for a file that is served, and for one that is copied whole to a stream. It is not for
//
//	archive.Extract(name, dir) // the dependency decides which part of the file goes where
//	client.Upload(bucket, f)   // the request is the dependency's to make, and it may sign or frame the body
func canGoRound(s *stream.Sighting) bool {
	end := s.Src.End()
	isFile := end.Kind.IsFile() || slices.Equal(end.Kinds, []stream.Kind{stream.File})
	switch {
	case !s.Handed, !isFile, s.Dst.Kind == stream.Request:
		return false
	case isServed(s.Copy):
		return true // a file server too can send a range
	}
	picksPart := func(part *stream.Stream) bool {
		isLimit := part.Kind == stream.Limit || part.Layer != nil && part.Layer.Bounded
		return isLimit && isUpstream(s, part)
	}
	loopPicksPart := s.Pump.Bounded || s.Pump.Positional
	return !loopPicksPart && s.Src.Find(picksPart) == nil
}

// isInternal reports whether only the graph joins a dependency's copy and a wrapper that never leaves it.
// A library with its own server has many such pairs, of which a program turns on few. An HTTP handler's are sure.
func isInternal(s *stream.Sighting, layer *stream.Stream) bool {
	isOfSameDependency := s.Module != "" && strings.HasPrefix(layer.Made.Package+"/", s.Module+"/")
	staysInside := layer.Internal || s.Src.Internal
	return staysInside && isOfSameDependency && !isServed(s.Copy)
}
