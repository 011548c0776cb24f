package lower

import (
	goconstant "go/constant"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A copy by hand keeps running totals, and takes its offsets and its end from them:
//
//	for done < size {
//		n, _ := in.ReadAt(buf, from+done)
//		out.WriteAt(buf[:n], to+done)
//		done += int64(n)
//	}
//
// As long as those are only arithmetic on the counts, the bytes are one unbroken range. An
// offset from a table, or a length from a call, shows a program that follows some format.

// judgeRange notes if the bytes that a loop moves may be other than one unbroken range.
func (p *pump) judgeRange() {
	for _, offset := range []ssa.Value{p.read.offset, p.write.offset} {
		if offset != nil && !p.followsProgress(offset) {
			p.raise(scatters)
		}
	}
	length := lengthOf(p.read.bytes)
	isFramed := length != nil && !sumOf(length, p.loop).plain // src.Read(buf[:header.Size()])
	// io.ReadFull(src, buf), then dst.Write(buf): a last record that is not whole is dropped.
	hasFixedRecords := p.writesWholeBuffer() && !p.bounded && p.read.offset == nil
	if isFramed || hasFixedRecords {
		p.raise(demand{use: stream.Controls, why: "moves one record at a time"})
	}
}

// followsProgress reports whether v is arithmetic on a running total of the bytes.
func (p *pump) followsProgress(v ssa.Value) bool {
	s := sumOf(v, p.loop)
	return s.plain && slices.ContainsFunc(s.terms, p.isTotal)
}

// isTotal reports whether v is a variable that each round moves by its count.
func (p *pump) isTotal(v ssa.Value) bool {
	var next []ssa.Value
	switch v := v.(type) {
	case *ssa.Phi:
		for i, edge := range v.Edges {
			if v.Block() == p.loop[0] && slices.Contains(p.loop, v.Block().Preds[i]) {
				next = append(next, edge)
			}
		}
	case *ssa.UnOp:
		next = storedIn(v.X, p.loop)
	}
	return slices.ContainsFunc(next, func(v ssa.Value) bool { return slices.ContainsFunc(sumOf(v, p.loop).terms, p.isCount) })
}

// isCount reports whether v says how many bytes one round moves.
func (p *pump) isCount(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Extract:
		if p.isResult(v) {
			return true
		}
	case *ssa.Call:
		if isBuiltin(v, "len") {
			return sameVariable(unsliced(v.Call.Args[0]), unsliced(p.read.bytes))
		}
	}
	return p.read.fills && sameNumber(v, lengthOf(p.read.bytes))
}

// A sum is the values that an integer is computed from, within some blocks.
type sum struct {
	terms []ssa.Value // the integer itself is the first
	plain bool        // none is an element, or the result of a call that tells no count
}

// sumOf traces v back to the values that come from outside blocks, and to the counts of Reads and Writes.
func sumOf(v ssa.Value, blocks []*ssa.BasicBlock) sum {
	s := sum{terms: []ssa.Value{v}, plain: true}
	for i := 0; i < len(s.terms) && s.plain; i++ {
		instr, computed := s.terms[i].(ssa.Instruction)
		if !computed || !slices.Contains(blocks, instr.Block()) {
			continue
		}
		parts, plain := partsOf(s.terms[i], blocks)
		for _, part := range parts {
			if !slices.Contains(s.terms, part) {
				s.terms = append(s.terms, part)
			}
		}
		s.plain = plain && len(s.terms) <= bound.Terms
	}
	return s
}

// partsOf returns the operands of one step of a sum, and whether it is one.
func partsOf(v ssa.Value, blocks []*ssa.BasicBlock) (parts []ssa.Value, plain bool) {
	switch v := v.(type) {
	case *ssa.BinOp:
		return []ssa.Value{v.X, v.Y}, isInteger(v.X.Type())
	case *ssa.Convert:
		return []ssa.Value{v.X}, true
	case *ssa.ChangeType:
		return []ssa.Value{v.X}, true
	case *ssa.Phi:
		return v.Edges, true
	case *ssa.Extract:
		call, ok := v.Tuple.(*ssa.Call)
		return nil, ok && (asRead(call) != nil || asWrite(call) != nil)
	case *ssa.Call:
		if isBuiltin(v, "min", "max") {
			return v.Call.Args, true
		}
		return nil, isBuiltin(v, "len", "cap")
	case *ssa.UnOp:
		return storedIn(v.X, blocks), v.Op == token.MUL && !isElement(v.X)
	case *ssa.Field:
		return nil, !isElement(v.X)
	}
	return nil, false
}

// storedIn returns the values that some blocks store to a variable.
func storedIn(address ssa.Value, blocks []*ssa.BasicBlock) (values []ssa.Value) {
	for _, b := range blocks {
		for _, instr := range b.Instrs {
			if store, ok := instr.(*ssa.Store); ok && sameVariable(store.Addr, address) {
				values = append(values, store.Val)
			}
		}
	}
	return values
}

// isElement reports whether v is an element of a slice, array or map, or a part of one.
func isElement(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.IndexAddr, *ssa.Index, *ssa.Lookup:
		return true
	case *ssa.FieldAddr:
		return isElement(v.X)
	case *ssa.Field:
		return isElement(v.X)
	case *ssa.UnOp:
		return isElement(v.X)
	}
	return false
}

// sameNumber reports whether a and b are one value, or equal constants.
func sameNumber(a, b ssa.Value) bool {
	x, xIsConst := a.(*ssa.Const)
	y, yIsConst := b.(*ssa.Const)
	if !xIsConst || !yIsConst {
		return a == b
	}
	return isInteger(x.Type()) && isInteger(y.Type()) && goconstant.Compare(x.Value, token.EQL, y.Value)
}

// isScattered reports whether a ReadAt or WriteAt of a wrapper goes to blocks that need not follow each other:
// its offset comes from a table, or one call of the wrapper makes many.
func (f *function) isScattered(call *ssa.Call) bool {
	t := asRead(call)
	if t == nil {
		t = asWrite(call)
	}
	if t == nil || t.offset == nil {
		return false
	}
	return f.layout.loopOf(call.Block()) != nil || slices.ContainsFunc(sumOf(t.offset, f.layout.order).terms, isElement)
}
