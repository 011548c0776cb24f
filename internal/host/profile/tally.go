package profile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"
)

const loopCall = "a Read and Write loop"

// A site is a line that copies.
type site struct {
	call   string
	remote bool     // the stacks do not hold the line that asked for the copy
	frames []*frame // from the call's caller out to the first frame of the user's own
	callee *function

	writeLine int // for a loop, whose frame is that of the Read

	kernel   map[string]time.Duration // by system call
	forwards map[string]bool          // the WriteTo and ReadFrom methods that led to one
	routes   map[string]*route
	overhead time.Duration // outside any Read, Write or kernel copy
}

// A route is the WriteTo and ReadFrom methods by which a site came to a loop.
type route struct {
	methods []*function
	all     tally
	callers map[string]*tally // a helper's callers may each bring other ends
}

// A tally is the samples of some copies.
type tally struct {
	cpu   time.Duration
	sides [2]chains
}

func (t *tally) add(s side, c chain, cpu time.Duration) {
	if t.sides[s] == nil {
		t.sides[s] = chains{}
	}
	t.sides[s].add(c, cpu)
	t.cpu += cpu
}

// sites returns the lines that copy, in a fixed order.
func (p *Profile) sites() []*site {
	all := siteSet{}
	var stack []*frame
	for _, s := range p.samples {
		stack = stack[:0]
		for i := len(s.Location) - 1; i >= 0; i-- {
			stack = append(stack, p.frames[s.Location[i]]...)
		}
		if cpu := p.timeOf(s); cpu > 0 && !all.addCopy(stack, cpu) {
			all.addLoop(stack, cpu)
		}
	}
	return inOrder(all)
}

func inOrder[V any](m map[string]V) []V {
	var values []V
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

type siteSet map[string]*site

// addCopy counts a sample that lies in a copy function or a kernel copy, and reports whether it does.
func (all siteSet) addCopy(stack []*frame, cpu time.Duration) bool {
	start := slices.IndexFunc(stack, func(f *frame) bool { return f.copies || f.syscall != "" })
	if start < 0 {
		return false
	}
	s, above := all.siteOf(stack, start)
	var methods []*function
	for i, f := range stack[start:] {
		if call := f.syscall; call != "" {
			s.kernel[call] += cpu
			for _, m := range methods {
				s.forwards[m.symbol] = true
			}
			return true
		}
		if side, ok := f.side(); ok {
			s.add(above, methods, side, stack[start+i:], cpu)
			return true
		}
		if _, ok := f.transfers(); ok {
			methods = append(methods, f.function)
		}
	}
	s.overhead += cpu
	return true
}

// siteOf returns the site of the copy that starts at stack[start], and the frames above it.
func (all siteSet) siteOf(stack []*frame, start int) (*site, []*frame) {
	entry := start
	var named meaning
	for entry > 0 && stack[entry-1].origin == standard {
		entry--
		if named.call == "" { // the innermost frame that has a name for the call gives it
			named = stack[entry].known
		}
	}
	frames, above := ownFrames(stack[:entry])
	s := all.get(named.call+stack[entry].symbol+lines(frames), func() *site {
		callee := stack[entry].function
		s := &site{call: named.call, remote: named.remote || entry == 0, frames: frames, callee: callee}
		if entry == 0 {
			callee = stack[start].function // not the root, which only runs a goroutine or a connection
		}
		s.call = cmp.Or(s.call, callee.callName())
		return s
	})
	return s, above
}

// ownFrames splits off the end of a stack, up to the last frame of the user's
// own, and returns it callee first. With no such frame it takes just the last.
func ownFrames(stack []*frame) (frames, above []*frame) {
	from := max(len(stack)-1, 0)
	for i, f := range slices.Backward(stack) {
		if f.origin == own {
			from = i
			break
		}
	}
	for _, f := range slices.Backward(stack[from:]) {
		if f.origin != standard {
			frames = append(frames, f)
		}
	}
	return frames, stack[:from]
}

// addLoop counts a sample in which code outside the standard library calls a
// Read or a Write. A function that turns out to call both may be a copy.
func (all siteSet) addLoop(stack []*frame, cpu time.Duration) {
	start := slices.IndexFunc(stack, func(f *frame) bool {
		_, ok := f.side()
		return ok || f.known.works != ""
	})
	caller := start - 1
	for caller >= 0 && (stack[caller].symbol == "io.ReadAtLeast" || stack[caller].symbol == "io.ReadFull") {
		caller--
	}
	if caller < 0 || stack[caller].origin == standard {
		return
	}
	s := all.get(stack[caller].symbol, func() *site { return &site{call: loopCall} })
	side, ok := stack[start].side()
	switch {
	case !ok || stack[start].known.works != "":
		side = destination
	case side == destination:
		s.writeLine = cmp.Or(s.writeLine, stack[caller].line)
	case s.frames == nil:
		s.frames, _ = ownFrames(stack[:caller+1])
		s.callee = stack[caller+1].function
	}
	s.add(stack[:caller], nil, side, stack[start:], cpu)
}

func (all siteSet) get(key string, create func() *site) *site {
	s := all[key]
	if s == nil {
		s = create()
		s.kernel, s.forwards, s.routes = map[string]time.Duration{}, map[string]bool{}, map[string]*route{}
		all[key] = s
	}
	return s
}

func (s *site) add(above []*frame, methods []*function, side side, below []*frame, cpu time.Duration) {
	key := ""
	for _, m := range methods {
		key += m.symbol
	}
	r := s.routes[key]
	if r == nil {
		r = &route{methods: methods, callers: map[string]*tally{}}
		s.routes[key] = r
	}
	const depth = 3 // more would leave each caller too few samples
	caller := lines(above[max(0, len(above)-depth):])
	if r.callers[caller] == nil {
		r.callers[caller] = new(tally)
	}
	c := newChain(side, below)
	r.all.add(side, c, cpu)
	r.callers[caller].add(side, c, cpu)
}

func lines(frames []*frame) string {
	b := make([]byte, 0, 256)
	for _, f := range frames {
		b = strconv.AppendInt(append(b, f.file...), int64(f.line), 10)
	}
	return string(b)
}
