package lower

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A layout orders a function's blocks so that each comes after all that lead
// to it, loops aside, and so that each loop is one run of blocks. A run can
// then visit each block once, and repeat a loop by its range of indexes.
//
// That is the reverse postorder, but for a loop's exit, which may come before some
// of its body there. So the loops are found first, the inner before the outer, by
// walking back from each jump to an earlier block. Each is then placed as a whole.
type layout struct {
	order  []*ssa.BasicBlock
	blocks []placement // by BasicBlock.Index
}

type placement struct {
	position int32           // in order; -1 if it cannot be reached
	loopEnd  int32           // for the head of a loop
	loop     *ssa.BasicBlock // the head of the innermost loop around it, itself aside
	isHead   bool
	visited  bool
	finished int               // its place in the postorder
	entries  []*ssa.BasicBlock // for a head: the blocks outside its loop whose goto enters it elsewhere
	members  []*ssa.BasicBlock // for a head: the blocks and inner heads directly in its loop
}

func (l *layout) of(b *ssa.BasicBlock) *placement { return &l.blocks[b.Index] }

// arrange lays out fn, in the arrays that the last function has left.
func (l *layout) arrange(fn *ssa.Function) {
	l.order, l.blocks = l.order[:0], l.blocks[:0]
	for range fn.Blocks {
		l.blocks = append(l.blocks, placement{position: -1})
	}
	l.postorder(fn.Blocks[0])
	loops := false
	for _, head := range l.order { // inner loops come first
		for _, pred := range head.Preds {
			if l.of(pred).visited && l.of(pred).finished <= l.of(head).finished {
				l.of(head).isHead, loops = true, true
				l.claim(pred, head)
			}
		}
	}
	slices.Reverse(l.order)
	if !loops {
		for i, b := range l.order {
			l.of(b).position = int32(i)
		}
		return
	}
	var top []*ssa.BasicBlock
	for _, b := range l.order {
		if head := l.of(b).loop; head != nil {
			l.of(head).members = append(l.of(head).members, b)
		} else {
			top = append(top, b)
		}
	}
	l.order = l.order[:0]
	l.place(top)
}

func (l *layout) postorder(b *ssa.BasicBlock) {
	l.of(b).visited = true
	for _, succ := range slices.Backward(b.Succs) {
		if !l.of(succ).visited {
			l.postorder(succ)
		}
	}
	l.of(b).finished, l.order = len(l.order), append(l.order, b)
}

// claim puts b, and all that leads to it from head, in the loop of head.
func (l *layout) claim(b, head *ssa.BasicBlock) {
	for l.of(b).loop != nil { // an inner loop is claimed by its head
		b = l.of(b).loop
	}
	if b == head || !l.of(b).visited {
		return
	}
	if l.of(b).finished > l.of(head).finished { // it comes before the head
		l.of(head).entries = append(l.of(head).entries, b)
		return
	}
	l.of(b).loop = head
	for _, pred := range slices.Concat(b.Preds, l.of(b).entries) {
		l.claim(pred, head)
	}
}

func (l *layout) place(blocks []*ssa.BasicBlock) {
	for _, b := range blocks {
		p := l.of(b)
		p.position = int32(len(l.order))
		l.order = append(l.order, b)
		if p.isHead {
			l.place(p.members)
			p.loopEnd = int32(len(l.order))
		}
	}
}

// loopOf returns the head of the innermost loop that b is part of, or nil.
func (l *layout) loopOf(b *ssa.BasicBlock) *ssa.BasicBlock {
	if l.of(b).isHead {
		return b
	}
	return l.of(b).loop
}

// outlives reports whether v is used after the loop that computes it.
func (l *layout) outlives(v ssa.Value) bool {
	instr, ok := v.(ssa.Instruction)
	if !ok {
		return false
	}
	head := l.loopOf(instr.Block())
	return head != nil && l.usedAfter(v, head)
}

func (l *layout) usedAfter(v ssa.Value, head *ssa.BasicBlock) bool {
	return slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		if l.of(use.Block()).position >= l.of(head).loopEnd {
			return true
		}
		switch use.(type) {
		case *ssa.Extract, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.Convert, *ssa.MakeInterface: // may share its register
			return l.usedAfter(use.(ssa.Value), head)
		}
		return false
	})
}
