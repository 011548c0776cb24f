package fix

import (
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/fix/body"
	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// The fix by package zerocopy: each wrapper gets a method that no other code looks for, and only the one call changes.

// byZeroCopy returns the plan that hands a copy to package zerocopy.
func (p *planner) byZeroCopy(e check.Evidence) (pl plan, no *Refusal) {
	s := e.Sighting
	if len(e.Loss.Blockers) == 0 && s.Op != stream.Loop {
		return nil, NoGain.Refuse() // it lacks only a length
	}
	src, no := p.optInAll(&pl, stream.Source, s.Src)
	if no != nil {
		return nil, no
	}
	dst, no := p.optInAll(&pl, stream.Destination, s.Dst)
	if no != nil {
		return nil, no
	}
	after := stream.Copy{Op: s.Op, Src: src, Dst: dst}
	switch {
	case dispatch.UsesZeroCopy(s.Copy):
	case p.src.ZeroCopy == nil:
		no = Elsewhere.Refuse()
	case s.Op == stream.Loop:
		after.Op, no = stream.Move, pl.add(p.addMove(s.At))
	default:
		after.Op, no = stream.ZeroCopy, pl.add(p.redirect(s.At))
	}
	if no != nil {
		return nil, no
	}
	weighShared(pl, s.Copy)
	return p.finish(pl, s, after)
}

// weighShared adds the risks of one layer, or the loop, reading what another counts. Each was read as if only its own work moved.
func weighShared(pl plan, c stream.Copy) {
	// Of a layer that has opted in already, the analysis knows the counters by name.
	var named []string
	for layer := range layers(c) {
		if layer.Layer != nil && layer.Layer.OptIn != nil {
			named = append(named, layer.Layer.Effects.Counts...)
		}
	}
	for i, reader := range pl {
		isCounted := func(reads effect.Places) bool {
			for place := range reads {
				if slices.Contains(named, place.Name()) || syntax.IsNamed(place.Object, "io", "N") { // of a LimitedReader
					return true
				}
			}
			return slices.ContainsFunc(pl, func(other choice) bool { return other.remedy != reader.remedy && reads.Meets(other.counters) })
		}
		if isCounted(reader.asks) {
			pl[i].risks.add(Overshoots)
		}
		if isCounted(reader.lateReads) {
			pl[i].risks.add(Lags)
		}
	}
}

// optInAll adds to a plan the methods that one side of a copy lacks, and returns that side as it would then be.
func (p *planner) optInAll(pl *plan, side stream.Side, s *stream.Stream) (*stream.Stream, *Refusal) {
	if s.Kind != stream.Wrapper && s.Kind != stream.Limit {
		return s, nil
	}
	inner := s.Inner
	if lacksOptIn(s) {
		d := p.optIn(side, s)
		if no := pl.add(d); no != nil {
			return nil, no
		}
		if side == stream.Source && isBuffer(inner) {
			if !d.buffered {
				return nil, Buffered.Of(s.Name)
			}
			inner = inner.Inner // the new method goes round it
		}
		layer := *s.Layer
		layer.OptIn = stream.Forwarding(side)
		s = s.Over(inner)
		s.Layer, s.Height = &layer, inner.Height+1
	}
	inner, no := p.optInAll(pl, side, inner)
	return s.Over(inner), no
}

// lacksOptIn reports whether a layer is one that a fix could make opt in. Any other is left for the simulator to judge.
func lacksOptIn(s *stream.Stream) bool {
	if s.Kind != stream.Wrapper || s.Layer.OptIn != nil {
		return false
	}
	return !s.Layer.Std || isTee(s)
}

func (p *planner) optIn(side stream.Side, s *stream.Stream) decision {
	switch t, no := p.typeOf(s); {
	case isTee(s):
		return p.replaceTee(side, s)
	case no != nil && no.Reason == Unnamed && s.Layer.TypeName == "":
		return p.optInStruct(side, s)
	case no != nil:
		return refused(no)
	case dispatch.Needed(side, s):
		return refused(NeedsBytes.Refuse())
	default:
		return p.optInType(side, t, p.isSeenByValue(t))
	}
}

func (p *planner) optInType(side stream.Side, t *types.Named, byValue bool) decision {
	return p.once(task{change: addOptIn, of: t.Obj(), side: side}, func() (*remedy, *Refusal) {
		m, no := p.readMethod(t, side, side.OptIn(), byValue)
		if no != nil {
			return nil, no
		}
		r := newRemedy("add a " + side.OptIn() + " method to " + t.Obj().Name())
		r.buffered, r.asks = m.buffered, m.Asks
		if no := p.insert(r, m.file, m.after, m.optIn()); no != nil {
			return nil, no
		}
		p.addWrapperRisks(r, m.Traits, p.through(t))
		return r, p.optInBeneath(r, side, m.innerType)
	})
}

// optInBeneath makes r need the opt-in of a wrapper that is known by its static type, since the analysis may see the two as one.
func (p *planner) optInBeneath(r *remedy, side stream.Side, inner types.Type) *Refusal {
	t := shape.Named(inner)
	switch {
	case types.IsInterface(inner): // what it holds is a layer of its own
		return nil
	case t == nil:
		return Unnamed.Of("the struct beneath")
	case syntax.DeclaresMember(t, side.OptIn()), syntax.IsEnd(t), syntax.IsType(t, "io", "LimitedReader"):
		return nil
	case p.pkgOf(t.Obj()) == nil:
		return p.outOfSight(t.Obj().Name())
	}
	_, byPointer := inner.(*types.Pointer)
	d := p.optInType(side, t.Origin(), !byPointer || p.isSeenByValue(t))
	if d.no == nil {
		r.needs, r.buffered = append(r.needs, d.remedy), r.buffered || d.buffered
	}
	return d.no
}

// addRisks gives a remedy the traits of some code, and what may change when the kernel moves bytes past that, in the copies that run it.
func (p *planner) addRisks(r *remedy, traits body.Traits, copies []*stream.Sighting) {
	r.counters = traits.Counters
	if traits.Skips {
		r.lateReads = traits.IdleReads
	}
	if traits.Overshoots {
		r.risks.add(Overshoots)
	}
	for _, s := range copies {
		// What each Read of a socket brings is a matter of chance already.
		if traits.MindsPieces && mayBeFile(s.Src.End()) {
			r.risks.add(Pieces)
		}
		if traits.Prints && isStandardOutput(s.Dst.End()) {
			r.risks.add(Interleaved)
		}
		// A copy that calls zerocopy already will take the kernel path with no change of its own.
		if dispatch.UsesZeroCopy(s.Copy) {
			r.risks.add(p.overwriting(s)...)
		}
		if isMaskedOnPurpose(s) {
			r.risks.add(OnPurpose)
		}
	}
}

// addWrapperRisks is addRisks for the code of a wrapper. zerocopy tells that of a file in the
// pieces of io.Copy's buffer, which differ from those of a buffer that the program has chosen.
func (p *planner) addWrapperRisks(r *remedy, traits body.Traits, copies []*stream.Sighting) {
	p.addRisks(r, traits, copies)
	for _, s := range copies {
		hasOwnBuffer := s.OwnBuffer || s.Op == stream.Loop || s.Op == stream.Move
		if hasOwnBuffer && traits.ShowsPieces() && mayBeFile(s.Src.End()) {
			r.risks.add(Pieces)
		}
	}
}

// isStandardOutput reports whether an end is os.Stdout or os.Stderr. Such an end has the name of its variable.
func isStandardOutput(end *stream.Stream) bool {
	return end.Kind == stream.Open && (end.Name == "os.Stdout" || end.Name == "os.Stderr")
}

// isMaskedOnPurpose reports whether a copy has a wrapper that only hides methods, where there is an evident reason to:
//
//	io.CopyBuffer(struct{ io.Writer }{dst}, src, large)
func isMaskedOnPurpose(s *stream.Sighting) bool {
	isMask := func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Mask }
	return s.OwnBuffer && (isMask(s.Src) || isMask(s.Dst))
}

const optInText = `

// $1 lets package zerocopy move bulk data past $2$3.
func ($4) $1() (${self wrapper} $5, $6 $7, ${moved onMove} func($8 int64)) {
$9
}`

// optIn returns the declaration of a ZeroCopySource or a ZeroCopyDestination.
func (m *method) optIn() code {
	remark, moved := code(""), code("nil")
	if work := m.Work; work != "" {
		remark = edit.Expand(".\n// It must do with the count what $1 does", code(m.side.Basic()))
		if strings.Contains(string(work), "\n") {
			work = "\n" + work + "\n"
		}
		moved = edit.Expand("func($1 int64) { $2 }", body.Count, work)
	}
	text := edit.Lines(m.Checks, edit.Expand("return $1, $2, $3", m.self, m.Inner, moved))
	if m.Narrows {
		text = edit.Lines(body.Beneath+" = "+m.Inner, m.Checks, edit.Expand("return $1, $2, $3", m.self, body.Beneath, moved))
	}
	anyType := code("interface{}")
	if m.file.HasBuiltIn(m.after-1, "any", "go1.18") {
		anyType = "any"
	}
	streamType := [...]code{edit.Expand("$io.Reader"), edit.Expand("$io.Writer")}[m.side]
	return edit.Expand(optInText,
		code(m.side.OptIn()), code(m.side.Basic()), remark, m.self+" "+m.receiver, anyType, body.Beneath, streamType, body.Count, text)
}
