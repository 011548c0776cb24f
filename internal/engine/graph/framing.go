package graph

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// Framing says which calls may set the length of a reply. A run follows only the calls that lead
// to its copy, yet it may say that a reply has no length only if none of the others has set one:
//
//	index.Touch(name)          // cannot, whatever it is given
//	describe(w, info)          // may, if it names Content-Length, or sets a key that is no constant
//	io.Copy(w, f)
type Framing struct {
	*Graph
	framing  map[*Call]bool // nil until it is asked for
	unframed map[*ir.Func]bool
}

// MaySetLength reports whether a call may change how a reply is framed.
func (g *Framing) MaySetLength(in *ir.Instr) bool {
	c := g.calls[in]
	return c == nil || g.isOutOfSight(c) || g.framingCalls()[c]
}

// isOutOfSight reports whether a call may go to code that the graph does not have.
func (g *Framing) isOutOfSight(c *Call) bool {
	if c.instr.Op == ir.Call || c.instr.Op == ir.Opaque {
		return len(c.targets) == 0
	}
	callee := g.Reg(c.in.Func, c.instr.Args[0])
	return callee.IsBlank() || callee.labels.Has(topID)
}

// ArrivesUnframed reports whether every reply that gets to fn comes from an HTTP
// handler in sight, and nothing on the way from there can have set its length.
func (g *Framing) ArrivesUnframed(fn *ir.Func) bool {
	answer, ok := g.unframed[fn]
	if !ok {
		if g.unframed == nil {
			g.unframed = map[*ir.Func]bool{}
		}
		answer = g.arrivesUnframed(fn)
		g.unframed[fn] = answer
	}
	return answer
}

// arrivesUnframed goes up from fn through all its callers, as far as the handlers.
func (g *Framing) arrivesUnframed(fn *ir.Func) bool {
	p := g.procs[fn]
	if p == nil {
		return false
	}
	work, seen := []*Proc{p}, map[*Proc]bool{p: true}
	for i := 0; i < len(work); i++ {
		callee := work[i]
		if callee.Func != nil && callee.Func.Handler {
			continue
		}
		if len(callee.callers) == 0 {
			return false
		}
		for _, c := range callee.callers {
			if g.mayFrameBefore(c) {
				return false
			}
			if !seen[c.in] {
				seen[c.in], work = true, append(work, c.in)
			}
		}
	}
	return true
}

// mayFrameBefore reports whether the function that makes a call may have set a length by then.
func (g *Framing) mayFrameBefore(c *Call) bool {
	if c.instr == nil || len(g.framingCalls()) == 0 {
		return false
	}
	for _, in := range before(c.in.Func, c.instr) {
		if in.Flags&ir.Defer == 0 && g.framingCalls()[g.calls[in]] {
			return true
		}
	}
	return false
}

// before returns the instructions of fn that may run before the first run of last.
func before(fn *ir.Func, last *ir.Instr) (all []*ir.Instr) {
	leadsThere := make([]bool, len(fn.Blocks))
	for i, b := range slices.Backward(fn.Blocks) {
		leadsThere[i] = slices.ContainsFunc(b.Edges, func(e ir.Edge) bool { return leadsThere[e.To] })
		for j := range slices.Backward(b.Instrs) {
			if in := &b.Instrs[j]; in == last {
				leadsThere[i] = true
			} else if leadsThere[i] {
				all = append(all, in)
			}
		}
	}
	return all
}

// framingCalls returns the calls that may set a length, by themselves or through their callees.
func (g *Framing) framingCalls() map[*Call]bool {
	if g.framing != nil {
		return g.framing
	}
	g.framing = map[*Call]bool{}
	var work, onGiven []*Call
	origins := map[*Proc][]*ir.Instr{}
	for _, p := range g.order {
		origins[p] = definitions(p.Func)
		for _, c := range p.calls {
			if g.frames(c, origins[p]) {
				work = append(work, c)
			} else if header, sets := setsFraming(c); sets && isGiven(p.Func, header) {
				onGiven = append(onGiven, c)
			}
		}
	}
	// A function that fills in a header which it is given is as likely a client's. It counts where it is given a reply's.
	for _, c := range withCallers(onGiven) {
		if c.instr != nil && slices.ContainsFunc(c.instr.Args, func(r ir.Reg) bool { return isReplyHeader(r, origins[c.in]) }) {
			work = append(work, c)
		}
	}
	for _, c := range withCallers(work) {
		g.framing[c] = true
	}
	return g.framing
}

// isGiven reports whether a register is a parameter of fn, or a variable that it has captured.
func isGiven(fn *ir.Func, r ir.Reg) bool { return int(r) <= len(fn.Params)+int(fn.Free) }

// withCallers appends to some calls those that lead to them.
func withCallers(calls []*Call) []*Call {
	seen := map[*Proc]bool{}
	for i := 0; i < len(calls); i++ {
		if p := calls[i].in; !seen[p] {
			seen[p], calls = true, append(calls, p.callers...)
		}
	}
	return calls
}

// isReplyHeader reports whether a register holds what a Header method has returned.
func isReplyHeader(r ir.Reg, origins []*ir.Instr) bool {
	return r > 0 && origins[r] != nil && known.ReturnsHeader(origins[r].Ref)
}

// setsFraming reports whether a call sets a key that may frame a message, and in which header.
func setsFraming(c *Call) (header ir.Reg, sets bool) {
	model, _ := known.Lookup(c.instr.Ref.Pkg, c.instr.Ref.Name)
	if model.Model != known.SetHeader && model.Model != known.IndexHeader {
		return 0, false
	}
	header, key := c.instr.Args[0], c.instr.Args[model.Arg]
	return header, header > 0 && (key >= 0 || known.IsFraming(c.in.Func.Consts[^key].Text))
}

// definitions returns, by register, the instruction whose first result it is.
func definitions(fn *ir.Func) []*ir.Instr {
	all := make([]*ir.Instr, max(1, fn.Regs))
	for in := range fn.Instrs() {
		if in.Dst > 0 {
			all[in.Dst] = in
		}
	}
	return all
}

// frames reports whether a call may itself set a length, or lets code out of sight do so.
func (g *Framing) frames(c *Call, origins []*ir.Instr) bool {
	fn, in := c.in.Func, c.instr
	isHeader := func(r ir.Reg) bool { return isReplyHeader(r, origins) }
	isWriter := func(r ir.Reg) bool { return g.HoldsWriter(g.Reg(fn, r)) }

	model, _ := known.Lookup(in.Ref.Pkg, in.Ref.Name)
	switch {
	case model.Model == known.SetHeader, model.Model == known.IndexHeader:
		header, sets := setsFraming(c)
		if !sets || origins[header] == nil {
			return false
		}
		// A header that a variable holds is taken for a reply's only if the key is spelt out.
		isKept := origins[header].Op == ir.Load && in.Args[model.Arg] < 0
		return isKept || isHeader(header)
	case model.Model.Serves():
		return true
	case in.Op == ir.Opaque && in.Flags&ir.Std != 0:
		return slices.ContainsFunc(in.Args, isHeader) // as maps.Copy is given it
	case in.Op == ir.Opaque:
		return slices.ContainsFunc(in.Args, isHeader) || slices.ContainsFunc(in.Args, isWriter)
	case in.Op != ir.Call && g.isOutOfSight(c):
		return slices.ContainsFunc(in.Args[1:], isHeader) || slices.ContainsFunc(in.Args[1:], isWriter)
	}
	return false
}
