package body

import (
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A Meter is a writer that uses only the length of what it is given, as a progress bar behind an io.TeeReader does.
type Meter struct {
	MayFail bool // it may return an error, or a short count
	Traits
}

// Meter reads a Write method, and reports whether it is that of a meter.
func (r *Reader) Meter(write *ast.FuncDecl) (Meter, bool) {
	bytes := r.Signature(write).Params().At(0)
	lengths := map[types.Object]bool{} // the variables that are set to len(p)
	for _, use := range r.Uses(bytes) {
		if length, ok := use.Parent().Node().(ast.Expr); !ok || r.BuiltIn(length) != "len" {
			return Meter{}, false
		}
		if v := r.LocalVar(syntax.FirstResult(use.Parent())); v != nil {
			lengths[v] = true
		}
	}
	isCount := func(e ast.Expr) bool {
		length := r.BuiltInArgs(r.Unconvert(e), "len")
		return lengths[r.Object(r.Unconvert(e))] || length != nil && r.Object(length[0]) == bytes
	}
	mayFail := func(ret *ast.ReturnStmt) bool {
		return len(ret.Results) != 2 || !isCount(ret.Results[0]) || !r.IsNil(ret.Results[1])
	}
	work := r.EffectsOf(syntax.SpanOf(write), write.Body)
	use := countUse{Reader: r, own: syntax.SpanOf(write), effects: work, count: isCount, stores: stores{}}
	meter := Meter{MayFail: syntax.Any(write.Body, mayFail), Traits: Traits{
		Counters:    work.Writes,
		Tells:       work.Tells,
		Prints:      work.Prints,
		Watches:     work.Sets,
		MindsPieces: use.mindsPieces(write.Body),
	}}
	return meter, !work.Waits && !work.Streams && !r.DiffersByBuild(write)
}
