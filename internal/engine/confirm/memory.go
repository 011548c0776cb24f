package confirm

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Many copies have memory at one end, and all of a program's streams at the other:
//
//	io.Copy(io.Discard, body)
//
// A run would tell which streams those are, which only zcvet explain shows. Such a copy has no
// kernel path to lose, so a finding needs a buffer that it ignores or a wrapper that it goes round.

// mayHaveFindings reports whether, for all that the graph shows, some check may have something to say of a copy.
func (c *confirmer) mayHaveFindings(one *graph.Copy) bool {
	if f, _ := known.Lookup(one.Instr.Ref.Pkg, one.Instr.Ref.Name); f.Model == known.CopyBuffer {
		return true
	}
	if c.mayGoRound(one.Src, stream.Source) || c.mayGoRound(one.Dst, stream.Destination) {
		return true
	}
	return !c.isMemory(one.Src, stream.Source) && !c.isMemory(one.Dst, stream.Destination)
}

// isMemory reports whether the graph knows all that n can be, and each of those ends in memory.
func (c *confirmer) isMemory(n *graph.Node, side stream.Side) bool {
	if n.IsBlank() {
		return false
	}
	endsElsewhere := func(s *stream.Stream) bool { return s.End().Kind != stream.Memory }
	for _, l := range c.Graph.Labels(n) {
		if l.Type == nil { // it comes from out of sight
			return false
		}
		if streams := c.summaries.Of(l, side); len(streams) == 0 || slices.ContainsFunc(streams, endsElsewhere) {
			return false
		}
	}
	return true
}

// mayGoRound reports whether n may have a wrapper whose fault only a copy would show. That leaves out a WriteTo or
// ReadFrom that the user has declared, which its own package judges with no copy; see [confirmer.describeReceiver].
func (c *confirmer) mayGoRound(n *graph.Node, side stream.Side) bool {
	// To look at thousands for each of thousands of copies would cost more than their runs.
	labels, complete := c.Graph.AtAnyDepth(n, bound.Wrappers)
	return !complete || slices.ContainsFunc(labels, func(l *graph.Label) bool {
		if !l.IsWrapper() || l.Type.Std {
			return false
		}
		if l.Type.Method("SyscallConn") != nil || l.Type.Method(side.OptIn()) != nil {
			return true
		}
		transfer := l.Type.Method(side.Transfer())
		return transfer != nil && (len(transfer.Path) > 0 || c.ForeignModule(transfer.Owner.Pkg) != "")
	})
}
