package lower

import (
	"cmp"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// In the value graph all calls of a function share its parameters and results. That
// misleads most where a constant argument picks a wrapper:
//
//	func Receive(r io.Reader)       { receive(r, true) }
//	func ReceiveNoHash(r io.Reader) { receive(r, false) }
//	func receive(r io.Reader, hash bool) { if hash { r = hashed(r) }; store(r) }
//
// Each stream of Receive would seem to get to store bare. So such a call goes to a
// variant of its callee, without the branches that its constants rule out.

// The decisions of a call are a letter for each block: the edge that some constants make it take, if they decide that.
type decisions string

const undecided, firstEdge, secondEdge = '-', 'y', 'n'

// specialize gives the functions of a linked unit their variants.
func specialize(u *ir.Unit) {
	type variant struct {
		of    int32
		name  string
		taken decisions
	}
	// All calls are redirected first, since a variant has the calls of its original.
	var variants []variant
	calls, isValue := callsOf(u)
	for i, fn := range u.Funcs {
		if len(calls[fn]) > bound.Variants {
			continue
		}
		for j, taken := range slices.Backward(slices.Sorted(maps.Keys(calls[fn]))) {
			// A function with no call would be taken for an entry point. So it keeps some, and is their variant if it has no other use.
			name := fn.Name
			keepsOriginal := j == 0 && !fn.Exported && isValue(fn)
			if taken == "" || keepsOriginal {
				continue
			} else if j > 0 || fn.Exported {
				name += "$" + string(taken)
			}
			for _, call := range calls[fn][taken] {
				call.Ref.Name = name
			}
			variants = append(variants, variant{int32(i), name, taken})
		}
	}
	added := map[int32][]int32{}
	for _, v := range variants {
		if made := along(u.Funcs[v.of], v.taken); made.Name == v.name {
			u.Funcs[v.of] = made
		} else {
			made.Name, made.Exported = v.name, false
			added[v.of], u.Funcs = append(added[v.of], int32(len(u.Funcs))), append(u.Funcs, made)
		}
	}
	for _, field := range u.Fields {
		for _, i := range field.StoredBy {
			field.StoredBy = append(field.StoredBy, added[i]...)
		}
	}
	u.Link()
}

// callsOf returns the calls of each function that may get variants, and a test of
// whether one may also be called as a value or through an interface.
func callsOf(u *ir.Unit) (calls map[*ir.Func]map[decisions][]*ir.Instr, isValue func(*ir.Func) bool) {
	calls = map[*ir.Func]map[decisions][]*ir.Instr{}
	for _, fn := range u.Funcs {
		if maySpecialize(fn) {
			calls[fn] = map[decisions][]*ir.Instr{}
		}
	}
	named := map[string]bool{}
	for _, fn := range u.Funcs {
		for _, c := range fn.Consts {
			if c.Kind == ir.Function && c.Ref.Pkg == u.Path {
				named[c.Ref.Name] = true
			}
		}
		for in := range fn.Instrs() {
			if in.Op == ir.Invoke || in.Op == ir.Bind {
				named[in.Ref.Name] = true
			} else if callee := u.Func(in.Ref.Name); in.Op == ir.Call && in.Ref.Pkg == u.Path && calls[callee] != nil {
				taken := decisionsOf(callee, fn, in)
				calls[callee][taken] = append(calls[callee][taken], in)
			}
		}
	}
	return calls, func(fn *ir.Func) bool {
		_, method, isMethod := strings.Cut(fn.Name, ".")
		mayBeInvoked := isMethod && (named[method] || token.IsExported(method))
		return named[fn.Name] || mayBeInvoked
	}
}

// maySpecialize reports whether fn only passes streams on. A copy or a directive must stay one.
func maySpecialize(fn *ir.Func) bool {
	_, modelled := known.Lookup(fn.Unit().Path, fn.Name)
	isKnownByName := modelled || fn.Detailed || fn.Literal // to a model, a probe or its maker
	takesScalar := slices.Contains(fn.Params, 0)
	if isKnownByName || !fn.Streams || !takesScalar {
		return false
	}
	if fn.Require != 0 || fn.Size() > bound.VariantSize {
		return false
	}
	for in := range fn.Instrs() {
		f, _ := known.Lookup(in.Ref.Pkg, in.Ref.Name)
		invokesStream := in.Op == ir.Invoke && known.CalledByCopy(in.Ref.Name)
		mayCopy := f.Model.Copies() || in.Op == ir.Pump || invokesStream
		if mayCopy || in.Op == ir.Closure || in.Flags&ir.Required != 0 {
			return false
		}
	}
	return true
}

// decisionsOf returns the decisions that a call's constants set through fn, or "" if they decide no branch.
func decisionsOf(fn, caller *ir.Func, call *ir.Instr) decisions {
	values := map[ir.Reg]int64{}
	for i, arg := range call.Args {
		if n, ok := number(caller, arg, nil); ok {
			values[ir.Reg(1+i)] = n
		}
	}
	if len(values) == 0 {
		return ""
	}
	taken, decides := make([]byte, len(fn.Blocks)), false
	for i, b := range fn.Blocks {
		for _, in := range b.Instrs {
			if in.Op == ir.Binary {
				x, haveX := number(fn, in.Args[0], values)
				y, haveY := number(fn, in.Args[1], values)
				if holds, compares := comparisons[in.Operator]; haveX && haveY && compares {
					values[in.Dst] = holds[1+cmp.Compare(x, y)]
				}
			}
		}
		taken[i] = undecided
		test, isKnown := values[b.Cond]
		if !isKnown || len(b.Edges) != 2 || max(b.Edges[0].Exit, b.Edges[1].Exit) == ir.Fails { // a check of the argument picks no stream
			continue
		}
		taken[i], decides = firstEdge, true
		if test == 0 {
			taken[i] = secondEdge
		}
	}
	if !decides {
		return ""
	}
	return decisions(taken)
}

// comparisons has the result of each operator where its first operand is less, equal and greater.
var comparisons = map[ir.Operator][3]int64{
	ir.Equal: {0, 1, 0}, ir.NotEqual: {1, 0, 1},
	ir.Less: {1, 0, 0}, ir.LessOrEqual: {1, 1, 0},
	ir.Greater: {0, 0, 1}, ir.GreaterOrEqual: {0, 1, 1},
}

// number returns an operand of fn, if that is a constant number or Boolean, or has one in values.
func number(fn *ir.Func, r ir.Reg, values map[ir.Reg]int64) (int64, bool) {
	if r < 0 {
		c := fn.Consts[^r]
		return c.Int, c.Kind == ir.Bool || c.Kind == ir.Int
	}
	n, ok := values[r]
	return n, ok
}

// along returns a copy of fn that has only the blocks and edges that some decisions leave.
func along(fn *ir.Func, taken decisions) *ir.Func {
	made := *fn
	made.Blocks = make([]ir.Block, len(fn.Blocks))
	reached := map[int32]bool{0: true}
	for work := []int32{0}; len(work) > 0; work = work[1:] {
		b := fn.Blocks[work[0]]
		b.Instrs = slices.Clone(b.Instrs)
		switch taken[work[0]] {
		case firstEdge:
			b.Cond, b.Edges = 0, b.Edges[:1]
		case secondEdge:
			b.Cond, b.Edges = 0, b.Edges[1:]
		}
		for _, edge := range b.Edges {
			if !reached[edge.To] {
				reached[edge.To], work = true, append(work, edge.To)
			}
		}
		made.Blocks[work[0]] = b
	}
	return &made
}
