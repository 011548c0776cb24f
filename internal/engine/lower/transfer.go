package lower

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// The forms of a loop's Read and Write, and whether the one passes on just what the other got.

// A transfer is a call that reads or writes one slice.
type transfer struct {
	*ssa.Call
	stream, bytes ssa.Value
	offset        ssa.Value // of a ReadAt or WriteAt
	fills         bool      // it reads the whole slice, or fails
}

// asRead returns nil unless call is a Read, a ReadAt or an io.ReadFull.
func asRead(call *ssa.Call) *transfer {
	if fn := calledFunc(call.Common()); fn != nil {
		ref := shape.RefOf(fn)
		if f, _ := known.Lookup(ref.Pkg, ref.Name); f.Model == known.ReadFull {
			return &transfer{Call: call, stream: call.Call.Args[0], bytes: call.Call.Args[1], fills: true}
		}
	}
	return asMethod(call, "Read")
}

// asWrite returns nil unless call is a Write or a WriteAt.
func asWrite(call *ssa.Call) *transfer { return asMethod(call, "Write") }

func asMethod(call *ssa.Call, name string) *transfer {
	fn, args := calledFunc(call.Common()), call.Call.Args
	switch {
	case fn == nil || !shape.IsIO(fn):
	case fn.Name() == name:
		return &transfer{Call: call, stream: receiverOf(call), bytes: args[len(args)-1]}
	case fn.Name() == name+"At":
		return &transfer{Call: call, stream: receiverOf(call), bytes: args[len(args)-2], offset: args[len(args)-1], fills: true}
	}
	return nil
}

// writesWhatWasRead reports whether the Write is given buf[:n], where the Read has put n bytes in buf.
func (p *pump) writesWhatWasRead() bool {
	if p.writesWholeBuffer() {
		return true
	}
	part, ok := p.firstWritten().(*ssa.Slice)
	if !ok || part.High == nil || !p.startsAtZero(part.Low) {
		return false
	}
	buffer := p.read.bytes
	if start, ok := buffer.(*ssa.Slice); ok && buffer != part.X && isStart(start.Low) { // Read(buf[:limit])
		buffer = start.X
	}
	return sameVariable(buffer, part.X) && p.isCountRead(part.High)
}

// isStart reports whether the lower bound of a slice is left out, or zero.
func isStart(low ssa.Value) bool { return low == nil || isZeroOrLess(low) }

// writesWholeBuffer reports whether the loop writes just the slice that it has filled.
func (p *pump) writesWholeBuffer() bool {
	return p.read.fills && sameVariable(p.read.bytes, p.firstWritten())
}

// isCountRead reports whether v is how much was read, or that cut down to what is left.
func (p *pump) isCountRead(v ssa.Value) bool {
	isRead := func(v ssa.Value) bool {
		if count, ok := v.(*ssa.Extract); ok && count.Tuple == p.read.Call {
			return true
		}
		return p.read.fills && sameNumber(v, lengthOf(p.read.bytes))
	}
	var choices []ssa.Value
	switch v := v.(type) {
	case *ssa.Phi:
		choices = v.Edges
	case *ssa.Call:
		if isBuiltin(v, "min") {
			choices = v.Call.Args
		}
	}
	isClamped := slices.ContainsFunc(choices, isRead) && p.followsProgress(v)
	p.bounded = p.bounded || isClamped && !isRead(v)
	return isRead(v) || isClamped
}

// firstWritten returns the slice of the Write. If that is repeated on what is left of it, as in "rest = rest[n:]", it is the first one.
func (p *pump) firstWritten() ssa.Value {
	if rest, ok := p.write.bytes.(*ssa.Phi); ok && len(rest.Edges) == 2 {
		for i, edge := range rest.Edges {
			next, ok := edge.(*ssa.Slice)
			isTail := ok && next.X == rest && next.High == nil
			if isTail && p.isCountWritten(next.Low) {
				return rest.Edges[1-i]
			}
		}
	}
	return p.write.bytes
}

// startsAtZero reports whether the lower bound of the Write's slice is zero, or how much of it is out already.
func (p *pump) startsAtZero(low ssa.Value) bool {
	sent, ok := low.(*ssa.Phi)
	if !ok {
		return isStart(low)
	}
	return sent.Block() != p.loop[0] && !slices.ContainsFunc(sent.Edges, func(edge ssa.Value) bool {
		next, ok := edge.(*ssa.BinOp)
		isIncrement := ok && next.Op == token.ADD && next.X == sent
		isAdvanced := isIncrement && p.isCountWritten(next.Y)
		return !isAdvanced && edge != sent && !isZeroOrLess(edge)
	})
}

func (p *pump) isCountWritten(v ssa.Value) bool {
	count, ok := v.(*ssa.Extract)
	return ok && count.Tuple == p.write.Call
}
