package lower

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// Pruning is dead code elimination, in which a branch is live only if its two ways differ. In
//
//	if verbose { log.Print("sending") }
//	io.Copy(conn, f)
//
// the log has left no draft, so both edges lead to the copy, and the test and its operand go too.
// Passes go backwards through the function until they find nothing more to keep.

// prune marks each draft that stays as kept always, and returns the blocks
// without the branches that make no difference.
func (p *pruner) prune(blocks []ir.Block) []ir.Block {
	p.leadsTo = make([]int32, len(blocks))
	for i, b := range p.layout.order {
		// Even if it is idle, the way out of a loop with a second entry may lead past its head.
		p.looping[i] = len(p.layout.of(b).entries) > 0
		p.pinned[i] = p.looping[i]
	}
	for p.changed = true; p.changed; {
		p.changed = false
		p.pass(blocks)
	}
	return p.compact(blocks)
}

func (p *pruner) need(r ir.Reg) {
	if r > 0 && !p.needed[r] {
		p.needed[r], p.changed = true, true
	}
}

func (p *pruner) isNeeded(m ir.Move) bool { return p.needed[m.Dst] }

// nowhere is where a jump back to the head of an idle loop leads.
const nowhere = -1

// pass goes backwards through the function once. For each block it works out
// leadsTo: the block itself, or a later one if nothing happens on the way there.
func (p *pruner) pass(blocks []ir.Block) {
	drafts := p.drafts
	bareReturn := int32(nowhere) // the one block that stands for all which only return
	for i := int32(len(blocks)) - 1; i >= 0; i-- {
		b, isPinned := &blocks[i], p.pinned[i]
		to, forks := p.passEdges(i, b)
		if forks {
			p.need(b.Cond)
		}
		first := len(drafts)
		for first > 0 && drafts[first-1].block == i {
			first--
		}
		hasEffects, returns := p.passDrafts(drafts[first:])
		drafts = drafts[:first]

		isEmpty := i > 0 && !isPinned && !hasEffects // the entry always stays
		spins := b.LoopEnd != 0 && to == nowhere     // for {}
		onlyJumps := len(b.Edges) > 0 && !forks && !spins
		switch {
		case isEmpty && returns:
			if bareReturn == nowhere {
				bareReturn = i
			}
			p.leadsTo[i] = bareReturn
		case isEmpty && onlyJumps:
			p.leadsTo[i] = to
		default:
			p.leadsTo[i] = i
			p.keepLoopsAround(i)
		}
	}
}

// passEdges returns where the edges of block i lead, and whether they must be kept: they lead to two places, or set a register that is needed.
func (p *pruner) passEdges(i int32, b *ir.Block) (to int32, forks bool) {
	to = nowhere
	for _, e := range b.Edges {
		for _, m := range e.Moves {
			if p.isNeeded(m) {
				p.need(m.Src)
				p.changed = p.changed || !p.pinned[e.To]
				forks, p.pinned[e.To] = true, true
			}
		}
		if target := p.target(i, e); target != nowhere {
			forks = forks || to != nowhere && to != target
			to = target
		}
	}
	return to, forks
}

// passDrafts keeps those drafts of a block that are needed, and so needs their operands.
func (p *pruner) passDrafts(drafts []draft) (hasEffects, returns bool) {
	for i := range slices.Backward(drafts) {
		d := &drafts[i]
		changesNeeded := d.keep == ifUsed && p.needed[d.base]
		makesNeeded := d.keep == ifNeeded && slices.Contains(p.needed[d.Dst:d.Dst+results(d)], true)
		if changesNeeded || makesNeeded {
			d.keep = always
		}
		if d.keep == always {
			hasEffects, returns = hasEffects || hasEffect(d), returns || d.Op == ir.Return
			for _, arg := range d.Args {
				p.need(arg)
			}
		}
	}
	return hasEffects, returns
}

// keepLoopsAround keeps the loops that block i lies in. One with anything in it must be run as a loop.
func (p *pruner) keepLoopsAround(i int32) {
	for head := p.layout.loopOf(p.layout.order[i]); head != nil; head = p.layout.of(head).loop {
		if at := p.layout.of(head).position; !p.looping[at] {
			p.looping[at], p.pinned[at], p.changed = true, true, true
		}
	}
}

// target returns the first block of any consequence that an edge from block i leads to.
func (p *pruner) target(i int32, e ir.Edge) int32 {
	switch {
	case e.To > i:
		return p.leadsTo[e.To]
	case p.looping[e.To]:
		return e.To
	}
	return nowhere
}

// compact drops the blocks that only lead to others, and moves the drafts along.
func (p *pruner) compact(blocks []ir.Block) []ir.Block {
	index := make([]int32, len(blocks)+1) // how many blocks before each one stay
	edges := 0
	for i := range blocks {
		index[i+1] = index[i]
		if p.leadsTo[i] == int32(i) {
			index[i+1]++
			edges += len(blocks[i].Edges)
		}
	}
	out, all := make([]ir.Block, 0, index[len(blocks)]), make([]ir.Edge, 0, edges)
	for i, b := range blocks {
		if p.leadsTo[i] != int32(i) {
			continue
		}
		start := len(all)
		for _, e := range b.Edges {
			e.To = p.target(int32(i), e)
			if e.To != nowhere {
				e.To, e.Moves = index[e.To], slices.DeleteFunc(e.Moves, func(m ir.Move) bool { return !p.isNeeded(m) })
				all = append(all, e)
			}
		}
		// Two edges to one block become one, which says only what holds of both.
		if both := all[start:]; len(both) == 2 && both[0].To == both[1].To && len(both[0].Moves) == 0 {
			both[0].Failing, both[0].Succeeded = both[0].Failing && both[1].Failing, false
			all = all[:start+1]
		}
		b.Edges, b.LoopEnd = slices.Clip(all[start:]), index[b.LoopEnd]
		if len(b.Edges) < 2 {
			b.Cond = 0
		}
		out = append(out, b)
	}
	for i := range p.drafts {
		if d := &p.drafts[i]; p.leadsTo[d.block] == d.block {
			d.block = index[d.block]
		} else {
			d.keep = ifNeeded
		}
	}
	return out
}
