package profile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// A side is one of the two roles in a copy.
type side uint8

const (
	source side = iota
	destination
)

// A chain is the frames of one side: its wrappers, and what they lead to.
type chain struct {
	key    string // tells it from the other chains of its side
	layers []*function
	end    kind
	needs  string // why the bytes must pass through user space
	works  string // the sample left the stream for this work on the bytes
	cpu    time.Duration

	// From the source.
	endName string
	hidden  []string // wrappers that have no frame
}

// newChain reads the frames from a copy's Read or Write downwards.
func newChain(s side, stack []*frame) chain {
	var c chain
	inside := false
	for _, f := range stack {
		its, isBasic := f.side()
		switch k := f.known; {
		case k.needs != "":
			c.needs = k.needs
		case k.works != "":
			c.works = k.works
		case isBasic && its != s && s == source:
			c.works = "the bytes are also written elsewhere"
		case isBasic && its != s, f.logs, f.pkg == "fmt": // the sample has left the stream
		case k.end != unseen:
			c.end = k.end
		default:
			last := len(c.layers) - 1
			again := last >= 0 && c.layers[last].recv == f.recv && c.layers[last].pkg == f.pkg
			isLimit := f.pkg == "io" && f.recv == "LimitedReader" // a kernel copy sees through it
			isPartOfOuter := inside && f.origin == standard       // as the bufio.Writer in a ResponseWriter is
			isLayer := isBasic && !again && !isLimit
			if isLayer && !isPartOfOuter {
				c.layers = append(c.layers, f.function)
			}
			inside = inside || k.hides != ""
			continue
		}
		break
	}
	var b strings.Builder
	b.Grow(128)
	for _, f := range c.layers {
		b.WriteString(f.symbol)
		b.WriteByte(0)
	}
	c.key = b.String() + string(c.end) + c.needs + c.works
	return c
}

// isComplete reports whether the chain shows where the stream goes.
func (c *chain) isComplete() bool { return c.end != unseen || c.needs != "" }

func (c *chain) startsWith(prefix *chain) bool {
	return len(c.layers) >= len(prefix.layers) &&
		slices.EqualFunc(c.layers[:len(prefix.layers)], prefix.layers, func(a, b *function) bool { return a.symbol == b.symbol })
}

func (c *chain) describe() End {
	e := End{Kind: cmp.Or(c.endName, string(c.end)), Wrappers: []Wrapper{}}
	for _, f := range c.layers {
		e.Wrappers = append(e.Wrappers, Wrapper{cmp.Or(f.known.hides, f.typeName), true})
	}
	for _, name := range c.hidden {
		e.Wrappers = append(e.Wrappers, Wrapper{name, false})
	}
	return e
}

// chains are those of one side, by key.
type chains map[string]*chain

func (all chains) add(c chain, cpu time.Duration) {
	if all[c.key] == nil {
		all[c.key] = new(c)
	}
	all[c.key].cpu += cpu
}

// settle returns the streams that the side was seen to have, the dearest first.
// A sample that stops inside a wrapper is no stream of its own, but if there are
// many they show that the wrapper works on the bytes.
func (all chains) settle() []chain {
	const (
		maxStreams  = 8  // rarer ones only add to the time
		maxPartials = 32 // likewise
	)
	var streams, partials []chain
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if c := *all[key]; c.isComplete() {
			streams = append(streams, c)
		} else {
			partials = append(partials, c)
		}
	}
	streams, partials = dearest(streams, maxStreams), dearest(partials, maxPartials)
	// The longest first, so that one with no end beneath it takes in its own prefixes.
	slices.SortStableFunc(partials, func(a, b chain) int { return cmp.Compare(len(b.layers), len(a.layers)) })
	for _, p := range partials {
		var beneath time.Duration
		for _, c := range streams {
			if c.startsWith(&p) {
				beneath += c.cpu
			}
		}
		why := p.work(beneath)
		if beneath == 0 {
			p.needs = why
			streams = append(streams, p)
			continue
		}
		for i := range streams {
			if streams[i].startsWith(&p) {
				streams[i].needs = cmp.Or(streams[i].needs, why)
			}
		}
	}
	return dearest(streams, maxStreams)
}

// work says what a chain with no end does with the bytes, if its time is out of
// proportion to that of the streams beneath it. A counter takes next to none.
func (c *chain) work(beneath time.Duration) string {
	const enough = 50 * time.Millisecond // five samples
	switch {
	case c.works != "" && c.cpu >= beneath/50:
		return c.works
	case len(c.layers) > 0 && c.cpu >= enough && c.cpu >= beneath/2:
		if last := c.layers[len(c.layers)-1]; last.origin != standard {
			return last.typeName + " spends much time in its own code, and so seems to work on the bytes"
		}
	}
	return ""
}

func dearest(all []chain, n int) []chain {
	slices.SortStableFunc(all, func(a, b chain) int { return cmp.Compare(b.cpu, a.cpu) })
	return all[:min(n, len(all))]
}
