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
			if l.At.Unit() != c.Own && c.IsNear(l.At.Unit()) {
				continue // its own package has it
			}
			for _, side := range []stream.Side{stream.Source, stream.Destination} {
				if l.Type.Method(side.Basic()) == nil {
					continue
				}
				served := l.Type.Method("Stat") != nil && l.Type.Method("Seek") != nil
				for _, s := range c.summaries.Of(l, side) {
					if l.Type.Method("Stat") != nil && l.Type.Method("Close") != nil {
						s = s.Rebuild(assumeFile)
					}
					all = append(all, stream.Escape{Side: side, Stream: s, Served: served, At: e.At.Site()})
				}
			}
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
