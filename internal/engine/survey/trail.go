package survey

import (
	"go/types"
	"math"
	"slices"
)

// A trail is all the places in sight that a value may get to: through variables,
// fields, parameters, results and containers, in any order. In
//
//	_, err := io.Copy(w, r)
//	errs <- fmt.Errorf("copy: %w", err)
//	...
//	if e := <-errs; e != nil { log.Print(e) }
//
// the trail of the copy's error ends at the call of Errorf. A proof that allows
// that call follows its result, and comes to the test and to the call of Print.
//
// It is a search of a graph, so a cycle changes no answer. A field stands for
// that of every instance, and a container for all that hold values of its type.
type trail struct {
	*Program
	mode
	from     *pkg
	collects bool // it only lists what one hop leads to, for other trails to follow

	ends     []cursor // the uses that do more than pass the value on
	detached []cursor // with holders: the places after which another goroutine may have it

	hops  []*hop   // in the order in which they are met
	taken int      // how many of those have been followed
	met   []uint64 // a bit for the id of each
}

// A mode says how far a trail goes.
type mode struct {
	holders  bool // a struct or closure that holds the value stands for it
	concrete bool // it does not go into the methods of an interface
}

// A hop is one step of a search. Trails through a large program take much the same ones, and so share them.
type hop struct {
	id    int
	at    any  // a cursor, a variable, or the type of what containers hold
	pkg   *pkg // of the cursor
	step  func(*trail)
	leads *trail // what step adds; nil until some trail takes it
}

type hopKey struct {
	mode
	at     any
	result int
	live   span
}

// only is the result index of an expression with one value.
const only = -1

func (x *Program) newTrail(from *pkg, holders bool) *trail {
	return &trail{Program: x, from: from, mode: mode{holders: holders}}
}

// run follows what has been added to its ends.
func (t *trail) run() *trail {
	t.hasEnd(math.MaxInt)
	return t
}

// hasEnd follows what has been added only until there is an end with index i.
func (t *trail) hasEnd(i int) bool {
	for ; t.taken < len(t.hops) && len(t.ends) <= i; t.taken++ {
		h := t.hops[t.taken]
		if h.leads == nil {
			h.leads = &trail{Program: t.Program, mode: t.mode, collects: true}
			h.step(h.leads)
		}
		t.ends, t.detached = append(t.ends, h.leads.ends...), append(t.detached, h.leads.detached...)
		for _, next := range h.leads.hops {
			t.meet(next)
		}
	}
	return i < len(t.ends)
}

func (t *trail) meet(h *hop) {
	if t.collects {
		t.hops = append(t.hops, h)
		return
	}
	if !t.hasMet(h) && (h.pkg == nil || t.together(t.from, h.pkg)) {
		t.met = append(t.met, make([]uint64, max(0, h.id/64+1-len(t.met)))...)
		t.met[h.id/64] |= 1 << (h.id % 64)
		t.hops = append(t.hops, h)
	}
}

func (t *trail) hasMet(h *hop) bool {
	return h.id/64 < len(t.met) && t.met[h.id/64]&(1<<(h.id%64)) != 0
}

func (t *trail) once(key hopKey, step func(*trail)) {
	key.mode = t.mode
	h := t.allHops[key]
	if h == nil {
		h = &hop{id: len(t.allHops), at: key.at, step: step}
		if c, ok := key.at.(cursor); ok {
			h.pkg = t.pkgAt(c)
		}
		t.allHops[key], t.hopsAt[key.at] = h, append(t.hopsAt[key.at], h)
	}
	t.meet(h)
}

// add puts the value of an expression, or one of the results of a call, on the trail.
func (t *trail) add(c cursor, result int) {
	c = whole(c)
	if _, several := t.typeAt(c).(*types.Tuple); !several {
		result = only
	}
	t.once(hopKey{at: c, result: result}, func(t *trail) { t.step(c, result) })
}

// has reports whether an expression may be the value.
func (t *trail) has(c cursor) bool { return t.passes(whole(c)) }

// passes reports whether a cursor or a variable is on the trail.
func (t *trail) passes(at any) bool {
	return slices.ContainsFunc(t.hopsAt[at], t.hasMet)
}
