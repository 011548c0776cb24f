package fix

import (
	"go/ast"

	"github.com/zcvet/zcvet/internal/engine/fix/body"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// isTee reports whether a layer is an io.TeeReader or an io.MultiWriter whose other writer, as far as the analysis saw, only counts.
func isTee(s *stream.Stream) bool {
	hasOtherWriter := s.Type == known.TeeReader || s.Type == known.MultiWriter
	return hasOtherWriter && s.Layer.Effects.Notifies && s.Layer.Use <= stream.Counts
}

// replaceTee turns io.TeeReader(r, meter) into zerocopy.MeterReader(r, meter), and an io.MultiWriter of two alike.
func (p *planner) replaceTee(side stream.Side, s *stream.Stream) decision {
	return p.editAt(replaceTee, s.Made, func(c cursor, f *file) (*remedy, *Refusal) {
		call, _ := p.AsCall(c.Node())
		if call == nil || len(call.Args) != 2 || call.Ellipsis.IsValid() {
			return nil, Standard.Of(s.Name)
		}
		name, first, second := [...]string{"MeterReader", "MeterWriter"}[side], call.Args[0], call.Args[1]
		r := newRemedy("use zerocopy."+name, edit.Replace(call.Fun, edit.Expand("$zerocopy."+name)))
		meter, ok := p.readMeter(second)
		// In io.MultiWriter(meter, w), the two must change places.
		if !ok && side == stream.Destination && p.EffectsOf(syntax.Span{}, first, second).IsPure() {
			meter, ok = p.readMeter(first)
			r.risks.add(Swapped)
			r.Edits = append(r.Edits, edit.Replace(first, f.Quote(second)), edit.Replace(second, f.Quote(first)))
		}
		if !ok {
			return nil, Standard.Of(s.Name)
		}
		if meter.MayFail {
			r.risks.add(Unheeded)
		}
		p.addWrapperRisks(r, meter.Traits, p.byType[keyOfLayer(s.Layer)])
		return r, nil
	})
}

// readMeter reads the Write of e. Its type must be known, since a caller out of sight could put a hash in an interface.
func (p *planner) readMeter(e ast.Expr) (body.Meter, bool) {
	t := p.Info.TypeOf(e)
	write, _ := syntax.Promotion(t, "Write")
	if write == nil || syntax.IsEnd(t) || shape.IsAbstract(write) {
		return body.Meter{}, false
	}
	if decl := p.DeclOf(write); decl != nil {
		return p.reader(p.fileAt(decl.Pos())).Meter(decl)
	}
	// It is a dependency's. The analysis has seen it only count, unless it is the stream, and so a layer of some copy.
	return body.Meter{MayFail: true}, shape.Named(t) != nil && p.through(shape.Named(t)) == nil
}
