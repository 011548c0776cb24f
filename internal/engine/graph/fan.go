package graph

// Where n calls may each go to n handlers, as in a chain of optional middleware, each pair would need
// its own edges. So a call with many callees goes to a fan: a Proc with no function, which passes its
// parameters to a group of callees, and returns what they do. Calls with the same callees share their fans.

// These only trade the number of edges against the number of fans.
const (
	fanWidth = 64 // of a group: the labels whose IDs differ only in the last six bits
	minFan   = 12 // fewer callees in a group get edges of their own
)

type fanKey struct {
	method        string
	group         int
	members       uint64 // a bit for each label of the group
	args, results int
}

// fan returns the fan for a call on some labels of one group.
func (g *Graph) fan(c invocation, labels []*Label) *Proc {
	key := fanKey{c.method, labels[0].id / fanWidth, 0, len(c.args), len(c.results)}
	for _, l := range labels {
		key.members |= 1 << (l.id % fanWidth)
	}
	if g.fans[key] == nil {
		p := new(Proc)
		inner := invocation{Call: &Call{in: p}, method: c.method}
		g.fans[key], p.calls = p, []*Call{inner.Call}
		for i := range c.args {
			inner.args = append(inner.args, Arg{Node: p.param(i)})
		}
		for i := range c.results {
			inner.results = append(inner.results, p.result(i))
		}
		for _, l := range labels {
			g.apply(inner, l)
		}
	}
	return g.fans[key]
}
