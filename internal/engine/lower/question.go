package lower

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// An opt-in method may decline while Read serves a prefix. That it declines for no longer shows
// in the two methods asking the same question, whose answer summaries do not follow. See [ir.Test].

// hasOptIn reports whether a receiver, which may be nil, has a method by which it opts in to package zerocopy.
func hasOptIn(receiver *types.Var) bool {
	if receiver == nil {
		return false
	}
	named := shape.Named(receiver.Type())
	isOptIn := func(m *types.Func) bool { return known.IsOptIn(m.Name()) }
	return named != nil && slices.ContainsFunc(slices.Collect(named.Methods()), isOptIn)
}

// testOf names a condition, if it depends only on the receiver. Each comparison is spelt with == or <.
func testOf(condition ssa.Value) ir.Test {
	comparison, ok := condition.(*ssa.BinOp)
	if !ok {
		return ir.Test{Text: receiverText(condition)}
	}
	switch x, y := comparison.X, comparison.Y; comparison.Op {
	case token.LSS:
		return lessTest(x, y)
	case token.GTR:
		return lessTest(y, x)
	case token.GEQ:
		return lessTest(x, y).Not()
	case token.LEQ:
		return lessTest(y, x).Not()
	case token.EQL:
		return equalTest(x, y)
	default:
		return equalTest(x, y).Not()
	}
}

func equalTest(x, y ssa.Value) ir.Test {
	if isLength(x) && receiverText(y) == "0" { // a length is never negative
		return lessTest(y, x).Not()
	}
	return ir.Test{Text: joinTexts(receiverText(x), "==", receiverText(y))}
}

// lessTest names x < y. The caller's slice is taken to have one byte, the least that a copy passes. So a
// Write that refuses if q.left < len(p) is seen to refuse where q.left > 0 is false.
func lessTest(x, y ssa.Value) ir.Test {
	if isLengthOfCall(y) {
		return ir.Test{Text: joinTexts("0", "<", receiverText(x))}.Not()
	}
	if sum, ok := y.(*ssa.BinOp); ok && sum.Op == token.ADD && isLengthOfCall(sum.Y) { // q.max < q.n + len(p)
		return lessTest(sum.X, x).Not()
	}
	return ir.Test{Text: joinTexts(receiverText(x), "<", receiverText(y))}
}

// isLengthOfCall reports whether v is the length of the slice that a Read or Write is given.
func isLengthOfCall(v ssa.Value) bool {
	if converted, ok := v.(*ssa.Convert); ok {
		v = converted.X
	}
	if !isLength(v) {
		return false
	}
	p, ok := v.(*ssa.Call).Call.Args[0].(*ssa.Parameter)
	return ok && shape.IsBytes(p.Type())
}

func joinTexts(x, op, y string) string {
	if x == "" || y == "" {
		return ""
	}
	return x + " " + op + " " + y
}

// receiverText spells an expression of constants, the receiver's fields, len, and methods with no arguments, such
// as len(.head) or .ctx.Err(). It returns "" for any other. The receiver by itself is ".".
func receiverText(v ssa.Value) string {
	selected := func(x ssa.Value, name string) string {
		if text := receiverText(x); text != "" {
			return strings.TrimSuffix(text, ".") + "." + name
		}
		return ""
	}
	switch v := v.(type) {
	case *ssa.Const:
		if v.Value == nil {
			return "nil"
		}
		return v.Value.ExactString()
	case *ssa.Parameter:
		if v == v.Parent().Params[0] {
			return "."
		}
	case *ssa.Alloc: // a receiver that is no pointer is copied to a variable, to get at its fields
		if slices.ContainsFunc(*v.Referrers(), storesReceiver) {
			return "."
		}
	case *ssa.UnOp:
		if v.Op == token.MUL {
			return receiverText(v.X)
		}
	case *ssa.Extract: // the case that is taken in select { case <-c.done: ...; default: }
		if poll, ok := v.Tuple.(*ssa.Select); ok && v.Index == 0 && len(poll.States) == 1 {
			return joinTexts("select", "on", receiverText(poll.States[0].Chan))
		}
	case *ssa.FieldAddr:
		return selected(v.X, variableName(v))
	case *ssa.Field:
		return selected(v.X, variableName(v))
	case *ssa.Call:
		if isLength(v) {
			if text := receiverText(v.Call.Args[0]); text != "" {
				return "len(" + text + ")"
			}
		} else if method := calledFunc(v.Common()); method != nil && isGetter(method.Signature()) {
			return selected(receiverOf(v), method.Name()+"()")
		}
	}
	return ""
}

func isGetter(sig *types.Signature) bool { return sig.Recv() != nil && sig.Params().Len() == 0 }

func storesReceiver(instr ssa.Instruction) bool {
	store, ok := instr.(*ssa.Store)
	return ok && store.Val == store.Parent().Params[0]
}
