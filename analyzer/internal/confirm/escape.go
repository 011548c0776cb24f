package confirm

import (
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/graph"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// findEscapes describes the package's wrappers that leave for code out of sight.
func (c *confirmer) findEscapes() {
	seen := map[*graph.Label]bool{}
	for _, e := range c.Graph.Escapes {
		for _, l := range c.Graph.Labels(e.Node) {
			if seen[l] || !l.IsWrapper() {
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
					c.Escapes = append(c.Escapes, stream.Escape{Side: side, Stream: s, Served: served, At: e.At.Site()})
				}
			}
		}
	}
}

// describeReceiver records the type that the WriteTo or ReadFrom fn belongs to.
func (c *confirmer) describeReceiver(fn *ir.Func) {
	side := stream.Source
	if strings.HasSuffix(fn.Name, stream.Destination.Transfer()) {
		side = stream.Destination
	}
	if t := fn.Unit().Types[fn.Params[0]]; t.Method(side.Basic()) != nil {
		for _, s := range c.summaries.Of(&graph.Label{Kind: graph.Box, Type: t}, side) {
			c.Wrappers = append(c.Wrappers, stream.Escape{Side: side, Stream: s})
		}
	}
}
