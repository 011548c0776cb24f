package confirm

import (
	"strings"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Escapes returns the wrappers of unit that leave for code out of sight.
func Escapes(program ir.Program, unit *ir.Unit) (all []stream.Escape, _ []Fault) {
	c := newConfirmer(program, unit)
	if c.Graph != nil {
		c.guard(nil, func() { all = c.escapes() })
	}
	return all, c.Faults
}

func (c *confirmer) escapes() (all []stream.Escape) {
	seen := map[*graph.Label]bool{}
	for _, e := range c.Graph.Escapes {
		for _, l := range c.Graph.Labels(e.Node) {
			if seen[l] || !l.IsWrapper() || isPacketConn(l.Type) {
				continue
			}
			seen[l] = true
			if isShownBelow := l.At.Unit() != c.Own && c.IsNear(l.At.Unit()); !isShownBelow { // by its own package
				all = append(all, c.escapesOf(l, e.At)...)
			}
		}
	}
	return all
}

// escapesOf returns each stream that a wrapper can be, as a source and as a destination, when it leaves at some place.
func (c *confirmer) escapesOf(l *graph.Label, at ir.Place) (all []stream.Escape) {
	has := func(method string) bool { return l.Type.Method(method) != nil }
	isFile, mayBeServed := has("Stat") && has("Close"), has("Stat") && has("Seek")
	for _, side := range []stream.Side{stream.Source, stream.Destination} {
		if !has(side.Basic()) {
			continue
		}
		for _, s := range c.summaries.Of(l, side) {
			if isFile {
				s = s.Rebuild(assumeFile)
			}
			all = append(all, stream.Escape{Side: side, Stream: s, Served: mayBeServed, At: at.Site()})
		}
	}
	return all
}

// isPacketConn reports whether t declares the ReadFrom and WriteTo of a net.PacketConn, and so carries messages, not a stream.
func isPacketConn(t *ir.Type) bool {
	declares := func(name string) bool { return t.Method(name) != nil && len(t.Method(name).Path) == 0 }
	return declares("ReadFrom'") && declares("WriteTo'")
}

// assumeFile takes what a file system's file wraps, if that is out of sight, for a file on disk.
func assumeFile(_, s *stream.Stream) *stream.Stream {
	if s.Kind != stream.Unknown || s.CutShort {
		return s
	}
	return &stream.Stream{Kind: stream.File, Name: "*os.File", Open: true}
}

// describeReceiver records the type that the WriteTo or ReadFrom fn belongs to.
func (c *confirmer) describeReceiver(fn *ir.Func) {
	side := stream.Source
	if strings.HasSuffix(fn.Name, stream.Destination.Transfer()) {
		side = stream.Destination
	}
	if t := fn.Unit().Types[fn.Params[0]]; t.Method(side.Basic()) != nil {
		for _, s := range c.summaries.Outermost(graph.AnyOf(t), side) {
			c.Wrappers = append(c.Wrappers, stream.Escape{Side: side, Stream: s})
		}
	}
}
