package misuse

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A path is one way in which a program can go on after a call. A check
// supposes what the call returned, and watches the events on every path.
//
//	for left > 0 {
//		n, err := unix.Sendfile(out, in, nil, left)
//		if err != nil {
//			return err
//		}
//		left -= n
//	}
//
// Suppose that n is 0 and err nil. The test of err is then decided, and left
// keeps its value. The path comes round to the call twice in the same state, so
// the loop never ends. Had it branched on a value that can change, such as a
// counter or the result of a call, the check would have dropped it.
//
// A path returns into the callers of its chain, and enters those functions of
// the package that are given something of interest.
//
// Package interp cannot do this, since summaries drop errors and most numbers, and take a call to succeed.
type path struct {
	*walk
	at      *step
	stack   chain
	memory  map[place]value
	flags   flags       // for the check's own use
	arrival fingerprint // of the state in which it last reached the call; empty until it has
}

// A walk is what the paths from one call share.
type walk struct {
	*index
	chain      chain
	results    []value  // that the call is supposed to give, each time
	watched    []symbol // what is of interest, beside tainted values
	errno      int64    // the supposed error
	recognized bool     // a path has tested for just that error
}

type flags struct {
	tested  bool // it has branched on the supposed result
	bounded bool // it has passed a test that could end its loop
	opaque  bool // it has made a call that is not followed
	rewound bool // the file's offset is zero
}

// A fingerprint is equal for equal stacks and memories.
type fingerprint string

// An event is something that a path does.
type event struct {
	kind   eventKind
	node   ast.Node
	value  value   // the condition, what is stored, or what the results or operands depend on
	values []value // the operands, or the results
	place  place   // where it is stored
	local  bool    // that place is gone when the chain returns
}

type eventKind uint8

const (
	called   eventKind = iota // a function that is neither followed nor inert
	branched                  // on a condition
	stored                    // a value, or handed it to a channel or a goroutine
	received                  // from a channel, only to wait
	returned                  // from a function of the chain
	parked                    // RawConn waits for the descriptor, and tries again
	again                     // it reaches the call once more
)

// A visitor is told of each event on a path. The path ends if it returns false.
type visitor func(*path, event) bool

// start returns the path that stands at the call of a chain. It knows what the callers have passed down.
func (x *index) start(c chain) *path {
	p := &path{walk: &walk{index: x, chain: c}, at: c[len(c)-1], stack: c[:len(c)-1], memory: map[place]value{}}
	isChange := func(s syntax.Store) bool { return s.Kind != syntax.Initial }
	for i, s := range p.stack {
		call := s.node.(*ast.CallExpr)
		for j, param := range x.parameters(c[i+1].fn, call) {
			v := p.operand(x.Operands(call)[j])
			isKnown := v.kind != unknown || v.fd != 0
			if isKnown && !slices.ContainsFunc(x.Stores(param), isChange) {
				p.memory[p.variable(param)] = v
			}
		}
	}
	return p
}

// operand is eval, with what is known of a descriptor.
func (p *path) operand(e ast.Expr) value {
	v := p.eval(e)
	v.fd = max(v.fd, p.descriptor(e))
	return v
}

// explore follows every path from the call, which has returned results. It reports whether it saw them all to their ends.
func (p *path) explore(results []value, visit visitor) (complete bool) {
	type visited struct {
		at             *step
		flags          flags
		state, arrival fingerprint
	}
	seen, steps := map[visited]bool{}, 0
	p.results = results
	p.setResults(p.chain.call(), results)
	for work := p.fork(p.at.next); len(work) > 0; {
		steps++
		p.spent++
		if steps > bound.PathSteps || p.spent > bound.AllPathSteps {
			return false
		}
		p := work[len(work)-1]
		work = work[:len(work)-1]
		// Paths multiply only at branches, so that is where equal ones are merged.
		if p.at.isBranch() {
			key := visited{p.at, p.flags, p.fingerprint(), p.arrival}
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		work = append(work, p.fork(p.step(visit))...)
	}
	return true
}

// fingerprint relies on fmt, which prints a map in the order of its keys.
func (p *path) fingerprint() fingerprint { return fingerprint(fmt.Sprint(p.stack, p.memory)) }

// fork returns a path for each next step. The first takes over the memory of p.
func (p *path) fork(next []*step) (paths []*path) {
	for i, s := range next {
		q := *p
		q.at = s
		if i > 0 {
			q.memory = maps.Clone(p.memory)
		}
		paths = append(paths, &q)
	}
	return paths
}

// isLocal reports whether a place belongs to a function that is running on this path.
func (p *path) isLocal(at place) bool {
	holds := func(s *step) bool { return syntax.SpanOf(s.fn).Holds(at.pos) }
	return holds(p.at) || slices.ContainsFunc(p.stack, holds)
}

// leadsToWatched reports whether v is watched, or has a part that is.
func (w *walk) leadsToWatched(v value) bool {
	return v.kind == symbolic && slices.ContainsFunc(w.watched, func(s symbol) bool { return w.symbols.isPart(s, v.symbol) })
}
