package profile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// A flow is one source meeting one destination at a site.
type flow struct {
	*site
	place Place
	sides [2]*chain // shared with other flows
	cpu   time.Duration
	bare  bool // the standard library is known to have had both ends, with no wrapper between

	verdict  Verdict
	reason   string
	calls    []string
	findings []driver.Finding
	notes    []string
}

func (p *Profile) flows() []*flow {
	var all []*flow
	for _, s := range p.sites() {
		flows := s.flows()
		if s.call == loopCall {
			// Any function may read and write. Only between two streams is it likely to be a copy.
			flows = slices.DeleteFunc(flows, func(f *flow) bool {
				readsAndWrites := s.frames != nil && s.writeLine != 0
				joinsStreams := f.sides[source].isStream() && f.sides[destination].isStream()
				return !readsAndWrites || !joinsStreams
			})
		}
		for _, f := range flows {
			if len(s.frames) > 0 {
				last := s.frames[len(s.frames)-1]
				f.place = Place{Func: last.symbol, File: last.file, Line: last.line}
			}
		}
		all = append(all, flows...)
	}
	return all
}

func (c *chain) isStream() bool { return c.isComplete() && c.end != memory && c.needs != httpBody }

func (s *site) flows() []*flow {
	var flows []*flow
	var kernel *flow
	if len(s.kernel) > 0 {
		kernel = &flow{site: s, sides: [2]*chain{{}, {}}, verdict: Kernel, calls: slices.Sorted(maps.Keys(s.kernel))}
		for _, cpu := range s.kernel {
			kernel.cpu += cpu
		}
		flows = append(flows, kernel)
	}
	for _, r := range inOrder(s.routes) {
		if kernel != nil && s.isPrelude(r, kernel.cpu) {
			kernel.cpu += r.all.cpu
			continue
		}
		flows = append(flows, s.flowsOf(r)...)
	}
	if len(flows) > 0 {
		slices.MaxFunc(flows, func(a, b *flow) int { return cmp.Compare(a.cpu, b.cpu) }).cpu += s.overhead
	}
	return flows
}

// flowsOf returns the flows of one route. Its callers share those between the same streams.
func (s *site) flowsOf(r *route) (flows []*flow) {
	all := r.streams(&r.all)
	streams, byEnds := streamSet{}, map[[2]*chain]*flow{}
	for _, t := range inOrder(r.callers) {
		sides := r.streams(t)
		for i := range sides {
			if !isSeen(sides[i]) {
				sides[i] = all[i] // as the site's other callers show it
			}
		}
		destinations := streams.shares(sides[destination])
		for _, src := range streams.shares(sides[source]) {
			for _, dst := range destinations {
				ends := [2]*chain{src.stream, dst.stream}
				f := byEnds[ends]
				if f == nil {
					f = &flow{site: s, sides: ends, bare: r.joinsFiles()}
					f.judge()
					byEnds[ends], flows = f, append(flows, f)
				}
				f.cpu += time.Duration(src.part * dst.part * float64(t.cpu))
			}
		}
	}
	return flows
}

// isPrelude reports whether a route is the first bytes of a kernel copy, which a
// method such as the ResponseWriter's ReadFrom sends by itself before it forwards.
// For a small file they take a read and a write, against one sendfile.
func (s *site) isPrelude(r *route, kernel time.Duration) bool {
	if len(r.methods) == 0 {
		return false
	}
	last := r.methods[len(r.methods)-1]
	isEnd := last.pkg == "os" || last.pkg == "net" // which sends no prelude, and so has fallen back
	return s.forwards[last.symbol] && !isEnd && r.all.cpu <= 4*kernel
}

// joinsFiles reports whether one file's WriteTo handed itself straight to another's ReadFrom.
func (r *route) joinsFiles() bool {
	n := len(r.methods)
	return n >= 2 && r.methods[n-2].symbol == "os.(*File).WriteTo" && r.methods[n-1].symbol == "os.(*File).ReadFrom"
}

// streams returns what each side of a tally was seen to be. A WriteTo or ReadFrom
// on the route shows an end for which no Read or Write was sampled.
func (r *route) streams(t *tally) (sides [2][]chain) {
	for s := range sides {
		sides[s] = t.sides[s].settle()
	}
	for _, m := range slices.Backward(r.methods) {
		s, _ := m.transfers()
		showsEnd := m.known.end != unseen || m.known.needs != ""
		if showsEnd && !isSeen(sides[s]) {
			sides[s] = []chain{{key: m.symbol, end: m.known.end, needs: m.known.needs, cpu: 1}}
		}
	}
	return sides
}

func isSeen(streams []chain) bool {
	return slices.ContainsFunc(streams, func(c chain) bool { return c.isComplete() })
}

// A streamSet holds one chain for each stream, by its key and what it needs.
type streamSet map[[2]string]*chain

// A share is a stream's part of the time of one side.
type share struct {
	stream *chain
	part   float64
}

func (set streamSet) shares(side []chain) []share {
	if len(side) == 0 {
		side = []chain{{cpu: 1}}
	}
	var sum time.Duration
	for i := range side {
		sum += side[i].cpu
	}
	shares := make([]share, len(side))
	for i := range side {
		c := &side[i]
		key := [2]string{c.key, c.needs}
		if set[key] == nil {
			set[key] = c
		}
		shares[i] = share{set[key], float64(c.cpu) / float64(sum)}
	}
	return shares
}

// judge gives a flow in user space the verdict that its ends call for.
func (f *flow) judge() {
	src, dst := f.sides[source], f.sides[destination]
	f.verdict, f.reason, f.calls = Needed, cmp.Or(dst.needs, src.needs), nil
	switch {
	case f.reason != "":
	case src.end == memory:
		f.reason = "the source is memory"
	case dst.end == memory:
		f.reason = "the destination is memory"
	case f.call == reverseProxy:
		f.reason = "it has no kernel path"
	case src.end == unseen:
		f.verdict, f.reason = Unclear, "no sample shows its source"
	case dst.end == unseen:
		f.verdict, f.reason = Unclear, "no sample shows its destination"
	case src.end == socket:
		f.verdict, f.calls = Lost, []string{"splice"}
	case dst.end == socket:
		f.verdict, f.calls = Lost, []string{"sendfile"}
	case f.bare && len(src.layers)+len(dst.layers) == 0:
		f.reason = "the kernel refused copy_file_range, as it does between file systems, and for a pipe or a file opened with O_APPEND"
	default:
		f.verdict, f.calls = Lost, []string{"copy_file_range"}
	}
}
