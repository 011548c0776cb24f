package fix

import (
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// isTee reports whether a layer is an io.TeeReader or an io.MultiWriter whose other writer, as far as the analysis saw, only counts.
func isTee(s *stream.Stream) bool {
	return (s.Type == known.TeeReader || s.Type == known.MultiWriter) && s.Layer.Effects.Notifies && s.Layer.Use <= stream.Counts
}

// replaceTee turns io.TeeReader(r, meter) into zerocopy.MeterReader(r, meter), and an io.MultiWriter of two alike.
func (p *planner) replaceTee(side stream.Side, s *stream.Stream) (*remedy, *Refusal) {
	c, f, no := p.open(s.Made)
	if no != nil {
		return nil, no
	}
	call, _ := p.asCall(c.Node())
	if call == nil || len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return nil, Standard.Of(s.Name)
	}
	name := [...]string{"MeterReader", "MeterWriter"}[side]
	r := new(remedy)
	r.Title, r.Edits = "use zerocopy."+name, []edit.Edit{edit.Replace(call.Fun, edit.Expand("$zerocopy."+name))}
	meter, ok := p.readMeter(call.Args[1])
	if !ok && side == stream.Destination && p.effectsOf(span{}, call.Args[0], call.Args[1]).isPure() {
		meter, ok = p.readMeter(call.Args[0])
		r.Edits = append(r.Edits, edit.Replace(call.Args[0], p.quote(call.Args[1], nil)), edit.Replace(call.Args[1], p.quote(call.Args[0], nil)))
	}
	if !ok {
		return nil, Standard.Of(s.Name)
	}
	if meter.mayFail {
		r.risks.add(Unheeded)
	}
	p.addRisks(r, slice{mindsPieces: meter.mindsPieces}, p.byType[typeKey{s.Layer.Package, s.Layer.TypeName}])
	return r, p.localize(r, f)
}

// A meter is a writer that uses only the length of what it is given.
type meter struct{ mayFail, mindsPieces bool }

// readMeter reads the Write of e. Its type must be known, since a caller out of sight could put a hash in an interface.
func (p *planner) readMeter(e ast.Expr) (meter, bool) {
	t := p.Info.TypeOf(e)
	write, _ := promotion(t, "Write")
	if write == nil || isEnd(t) || types.IsInterface(write.Signature().Recv().Type()) {
		return meter{}, false
	}
	decl := p.declOf(write)
	if decl == nil {
		// The analysis has seen it, unless it is the stream, and that would have opted in.
		return meter{mayFail: true}, namedOf(t) != nil && p.through(namedOf(t)) == nil
	}
	bytes := write.Signature().Params().At(0)
	lengths := map[types.Object]bool{}
	for _, use := range p.uses[bytes] {
		if length, ok := use.Parent().Node().(ast.Expr); !ok || p.asBuiltIn(length, "len") == nil {
			return meter{}, false
		}
		if lhs := assignedTo(use.Parent()); lhs != nil && p.localVar(lhs) != nil {
			lengths[p.localVar(lhs)] = true
		}
	}
	isCount := func(e ast.Expr) bool {
		length := p.asBuiltIn(p.unconvert(e), "len")
		return lengths[p.object(p.unconvert(e))] || length != nil && p.object(length[0]) == bytes
	}
	work := p.effectsOf(edit.Of(decl), decl.Body)
	m := meter{mindsPieces: work.tallies || p.measuresCount(decl.Body, isCount, map[*types.Var]bool{})}
	for n := range ast.Preorder(decl.Body) {
		if ret, ok := n.(*ast.ReturnStmt); ok {
			succeeds := len(ret.Results) == 2 && isCount(ret.Results[0]) && p.isNil(ret.Results[1])
			m.mayFail = m.mayFail || !succeeds
		}
	}
	return m, !work.waits && !work.streams && !p.differsByBuild(decl)
}
