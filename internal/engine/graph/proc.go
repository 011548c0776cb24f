package graph

import (
	"golang.org/x/tools/container/intsets"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A Proc is a function as the graph has it.
type Proc struct {
	Func *ir.Func // nil for a fan
	Open bool     // code out of sight may call it

	regs    []*Node
	results []*Node
	calls   []*Call
	callers []*Call
	makers  []ir.Place // where it is made a value, by itself or with its receiver
	stores  bool       // to a variable that it has not made

	exposed       bool // see [Graph.IsExposed]
	hasAllCallers bool // those in its own package have been reached
}

// reg returns the node of a register, or nil if its type is not traced.
func (p *Proc) reg(r ir.Reg) *Node {
	if p.Func == nil {
		return grow(&p.regs, int(r), p)
	}
	if int(r) >= len(p.Func.Traced) || !p.Func.Traced[r] {
		return nil
	}
	return grow(&p.regs, int(r), p)
}

func (p *Proc) param(i int) *Node {
	if p.Func != nil && i >= len(p.Func.Params) {
		return nil
	}
	return p.reg(ir.Reg(1 + i))
}

func (p *Proc) result(i int) *Node { return grow(&p.results, i, p) }

// addLabels adds all that the function's registers hold to a set.
func (p *Proc) addLabels(set *intsets.Sparse) {
	for _, n := range p.regs {
		if n != nil {
			set.UnionWith(&n.labels)
		}
	}
}

// grow returns the i'th of some nodes, which are made on first use.
func grow(nodes *[]*Node, i int, owner *Proc) *Node {
	for len(*nodes) <= i {
		*nodes = append(*nodes, nil)
	}
	if (*nodes)[i] == nil {
		(*nodes)[i] = &Node{proc: owner}
	}
	return (*nodes)[i]
}
