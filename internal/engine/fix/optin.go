package fix

import (
	"go/types"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The fix by package zerocopy: each wrapper gets a method that no other code looks for, and only the one call changes.

// byZeroCopy returns the plan that hands a copy to package zerocopy.
func (p *planner) byZeroCopy(e check.Evidence) (pl plan, no *Refusal) {
	s := e.Sighting
	if len(e.Loss.Blockers) == 0 && s.Op != stream.Loop {
		return nil, NoGain.Refuse() // it lacks only a length
	}
	after := stream.Copy{Op: s.Op}
	if after.Src, no = p.optInAll(&pl, stream.Source, s.Src); no != nil {
		return nil, no
	}
	if after.Dst, no = p.optInAll(&pl, stream.Destination, s.Dst); no != nil {
		return nil, no
	}
	var start decision
	switch {
	case dispatch.UsesZeroCopy(s.Copy):
	case p.ZeroCopy == nil:
		return nil, Elsewhere.Refuse()
	case s.Op == stream.Loop:
		start, after.Op = p.once("move", s.At, func() (*remedy, *Refusal) { return p.addMove(s.At) }), stream.Move
	default:
		start, after.Op = p.once("call", s.At, func() (*remedy, *Refusal) { return p.redirect(s.At) }), stream.ZeroCopy
	}
	if no := pl.add(start); no != nil {
		return nil, no
	}
	// One layer may count into an account that another one tests.
	for i, c := range pl {
		for j, other := range pl {
			if i != j && c.asks.meets(other.counters) {
				pl[i].risks.add(Overshoots)
			}
		}
	}
	return p.finish(pl, s, after)
}

// optInAll adds to a plan the methods that one side of a copy lacks, and returns that side as it would then be.
func (p *planner) optInAll(pl *plan, side stream.Side, s *stream.Stream) (*stream.Stream, *Refusal) {
	if s.Kind != stream.Wrapper && s.Kind != stream.Limit {
		return s, nil
	}
	inner := s.Inner
	if s.Kind == stream.Wrapper && s.Layer.OptIn == nil && (!s.Layer.Std || isTee(s)) {
		d := p.optIn(side, s)
		if no := pl.add(d); no != nil {
			return nil, no
		}
		if side == stream.Source && inner.Layer != nil && inner.Layer.Package == "bufio" {
			if !d.buffered {
				return nil, Buffered.Of(s.Name)
			}
			inner = inner.Inner
		}
		layer := *s.Layer
		layer.OptIn = stream.Forwarding(side)
		s = s.Over(inner)
		s.Layer, s.Height = &layer, inner.Height+1
	}
	inner, no := p.optInAll(pl, side, inner)
	return s.Over(inner), no
}

func (p *planner) optIn(side stream.Side, s *stream.Stream) decision {
	t, no := p.typeOf(s)
	switch {
	case isTee(s):
		return p.once("meter", s.Made, func() (*remedy, *Refusal) { return p.replaceTee(side, s) })
	case no != nil && no.Reason == Unnamed && s.Layer.TypeName == "":
		return p.once(side.OptIn(), s.Made, func() (*remedy, *Refusal) { return p.nameStruct(side, s) })
	case no != nil:
		return decision{no: no}
	case dispatch.Needed(side, s):
		return decision{no: NeedsBytes.Refuse()}
	}
	return p.optInType(side, t, p.isSeenByValue(t))
}

func (p *planner) optInType(side stream.Side, t *types.Named, byValue bool) decision {
	return p.once(side.OptIn(), t.Obj(), func() (*remedy, *Refusal) {
		m, no := p.readMethod(t, side, side.OptIn(), byValue)
		if no != nil {
			return nil, no
		}
		r := &remedy{buffered: m.buffered, asks: m.asks, counters: m.counters}
		r.Title = "add a " + side.OptIn() + " method to " + t.Obj().Name()
		if no := p.insert(r, m.file, m.after, p.optInCode(m)); no != nil {
			return nil, no
		}
		p.addRisks(r, m.slice, p.through(t))
		return r, p.optInBeneath(r, side, m.innerType)
	})
}

// optInBeneath makes r need the opt-in of a wrapper that is known by its static type, since the analysis may see the two as one.
func (p *planner) optInBeneath(r *remedy, side stream.Side, inner types.Type) *Refusal {
	t := namedOf(inner)
	if t == nil && !types.IsInterface(inner) {
		return Unnamed.Of("the struct beneath")
	}
	if t == nil || types.IsInterface(t) || p.declaresMember(t, side.OptIn()) || isEnd(t) || isStdType(t, "io", "LimitedReader") {
		return nil
	}
	if p.pkgOf(t.Obj()) == nil {
		return p.outOfSight(t.Obj().Name())
	}
	_, byPointer := inner.(*types.Pointer)
	d := p.optInType(side, t.Origin(), !byPointer || p.isSeenByValue(t))
	if d.no == nil {
		r.needs, r.buffered = append(r.needs, d.remedy), r.buffered || d.buffered
	}
	return d.no
}

// isEnd reports whether t is a file or a socket of the standard library.
func isEnd(t types.Type) bool {
	return isStdType(t, "os", "File") || isStdType(t, "net", "TCPConn", "UnixConn")
}

// addRisks adds what may change when the kernel moves bytes past some code, in the copies that run it.
func (p *planner) addRisks(r *remedy, code slice, copies []*stream.Sighting) {
	if code.overshoots {
		r.risks.add(Overshoots)
	}
	for _, s := range copies {
		// What each Read of a socket brings is a matter of chance already.
		if code.mindsPieces && mayBeFile(s.Src.End()) {
			r.risks.add(Pieces)
		}
		if dispatch.UsesZeroCopy(s.Copy) {
			r.risks.add(p.overwriting(s)...)
		}
		if isMaskedOnPurpose(s) {
			r.risks.add(OnPurpose)
		}
	}
}

// isMaskedOnPurpose reports whether a copy has a wrapper that only hides methods, where there is an evident reason to.
func isMaskedOnPurpose(s *stream.Sighting) bool {
	isMask := func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Mask }
	return s.OwnBuffer && (isMask(s.Src) || isMask(s.Dst))
}

const optInText = `

// $1 lets package zerocopy move bulk data past $2$3.
func ($4) $1() (${self wrapper} $5, $6 $7, ${moved onMove} func($8 int64)) {
$9
}`

func (p *planner) optInCode(m *method) code {
	remark, work := code(""), code("nil")
	if m.workCode != "" {
		remark = edit.Expand(".\n// It must do with the count what $1 does", code(m.side.Basic()))
		if work = m.workCode; strings.Contains(string(work), "\n") {
			work = "\n" + work + "\n"
		}
		work = edit.Expand("func($1 int64) { $2 }", count, work)
	}
	body := edit.Lines(m.checksCode, edit.Expand("return $1, $2, $3", m.self, m.inner, work))
	if m.limited {
		body = edit.Lines(beneath+" = "+m.inner, m.checksCode, edit.Expand("return $1, $2, $3", m.self, beneath, work))
	}
	anyType := code("interface{}")
	if p.hasBuiltIn(m.after-1, "any", "go1.18") {
		anyType = "any"
	}
	streamType := [...]code{edit.Expand("$io.Reader"), edit.Expand("$io.Writer")}[m.side]
	return edit.Expand(optInText, code(m.side.OptIn()), code(m.side.Basic()), remark, m.self+" "+m.receiver, anyType, beneath, streamType, count, body)
}
