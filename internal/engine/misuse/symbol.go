package misuse

import (
	"go/token"
	"go/types"
)

// A symbol stands for a value that is not known, but is the same each time round a loop.
// Equal terms have one symbol, so size-off in one round can be compared with size-off in the next.
// The zero symbol is none.
type symbol int32

// A term is a pure operation on symbols, or something to start from. c.buf[i] is
//
//	element(field(variable c, buf), variable i)
type term struct {
	kind   termKind
	object types.Object // the variable, the field, or the function
	op     token.Token  // of an operator
	number int64
	text   string // of a constant that is no integer
	x, y   symbol // the operands
}

type termKind uint8

const (
	variableTerm termKind = iota // what a variable holds until the path sets it
	constantTerm
	operatorTerm
	callTerm // of len, min, max or Fd

	// The parts of x. They lie in memory, and so are places too.
	fieldTerm
	elementTerm
	pointeeTerm
)

// symbols gives each term its symbol.
type symbols struct {
	terms  []term // by symbol, less one
	byTerm map[term]symbol
}

func (all *symbols) of(t term) symbol {
	if all.byTerm == nil {
		all.byTerm = map[term]symbol{}
	}
	if all.byTerm[t] == 0 {
		all.terms = append(all.terms, t)
		all.byTerm[t] = symbol(len(all.terms))
	}
	return all.byTerm[t]
}

// isPart reports whether part is whole, or is reached from it, as c.file is from c.
func (all *symbols) isPart(part, whole symbol) bool {
	for part != whole && all.terms[part-1].kind >= fieldTerm {
		part = all.terms[part-1].x
	}
	return part == whole
}

// isComputedFrom reports whether operand has a part in s, at any depth.
func (all *symbols) isComputedFrom(s, operand symbol) bool {
	seen := map[symbol]bool{}
	for work := []symbol{s}; len(work) > 0 && !seen[operand]; work = work[1:] {
		if next := work[0]; next != 0 && !seen[next] {
			seen[next] = true
			work = append(work, all.terms[next-1].x, all.terms[next-1].y)
		}
	}
	return seen[operand]
}
