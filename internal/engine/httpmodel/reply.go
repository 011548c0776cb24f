package httpmodel

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A message is the state of a reply or an upload. Each condition gives the paths on which something has happened to it.
// A large handler would make such a condition too costly to work with. So one that gets tangled becomes a doubt.
type message struct {
	sent     cond.Cond // the header is written
	begun    doubt     // it may be
	length   cond.Cond // Content-Length is set in time
	unsure   doubt     // it may be, out of sight
	encoded  doubt     // Content-Encoding is set
	chunked  cond.Cond // Transfer-Encoding is set, which beats a length
	unframed doubt     // it may be chunked even if it has a length
	tried    doubt     // Content-Length is set, in time or not. Unlike length, it is kept up as paths are weakened.
}

// markSent notes that the header is written on the present paths, after which no change to it counts. A strict
// run needs that to be certain. It is not for a wrapper or a recorder, nor for a status that may be informational.
func (h *Model) markSent(isCertain bool) {
	if h.Watcher != nil {
		return
	}
	if h.Strict && !isCertain {
		h.reply.begun = h.reply.begun.with(h.Conds, h.Path)
		return
	}
	r := &h.reply
	was := r.sent
	r.sent = h.Conds.Or(was, h.Path)
	if h.Conds.IsTangled(r.sent) {
		r.sent, r.begun = cond.Never, r.begun.with(h.Conds, was).with(h.Conds, h.Path)
	}
}

// markChunked notes paths on which the program asks for chunks.
func (h *Model) markChunked(paths cond.Cond) {
	r := &h.reply
	r.chunked = h.Conds.Or(r.chunked, paths)
	if h.Conds.IsTangled(r.chunked) {
		h.doubtFraming(r.chunked)
		h.doubtLength(r.chunked)
		r.chunked, r.length = cond.Never, cond.Never // it would have beaten the length
	}
}

// doubtLength notes paths on which the reply may or may not have a length.
func (h *Model) doubtLength(paths cond.Cond) { h.reply.unsure = h.reply.unsure.with(h.Conds, paths) }

// setLength notes that a length is set on some paths. It is known to be too late only if it is on all of them. In
//
//	if err := admit(w, r); err != nil { return }
//	w.Header().Set("Content-Length", n)
//
// a run does not see that the paths on which admit has written are those that return.
func (h *Model) setLength(paths cond.Cond) {
	r := &h.reply
	if h.Conds.Implies(paths, r.sent) {
		return
	}
	r.tried = r.tried.with(h.Conds, paths)
	written := h.Conds.Or(h.Conds.And(r.sent, paths), r.begun.among(h.Conds, paths))
	r.length = h.Conds.Or(r.length, h.Conds.AndNot(paths, written))
	if h.Conds.IsTangled(r.length) { // tried still has these paths
		r.length = cond.Never
	}
}

// carryLength keeps a reply that has a length on all the paths was from seeming to lack one on the paths that stand for them.
func (h *Model) carryLength(was, now cond.Cond) {
	r := &h.reply
	if r.tried.meets(h.Conds, now) && r.tried.without(h.Conds, was) == cond.Never {
		r.tried = r.tried.with(h.Conds, now)
	}
}

// Lengths returns the states that the length of the message being sent can be in, on the paths when.
func (h *Model) Lengths(when cond.Cond) (all []stream.Length) {
	r := &h.reply
	if h.upload != nil {
		r = h.upload
	}
	set := h.Conds.AndNot(r.length, h.Conds.Or(r.chunked, r.unframed.among(h.Conds, when)))
	unset := h.Conds.AndNot(when, set)
	if h.Conds.Meet(when, set) {
		all = append(all, stream.LengthSet)
	}
	if unset == cond.Never {
		return all
	}
	// Of the paths with no length for certain, those that do not ask for chunks may have one after all.
	unchunked := h.Conds.AndNot(unset, r.chunked)
	if slices.Concat(r.unsure, r.unframed).meets(h.Conds, unchunked) {
		return append(all, stream.LengthUnknown)
	}
	if r.tried.meets(h.Conds, unchunked) {
		all = append(all, stream.LengthUnknown)
	}
	if unchunked != unset || r.tried.without(h.Conds, unset) != cond.Never {
		all = append(all, stream.LengthMissing)
	}
	return all
}

// isWriter reports whether a may be a ResponseWriter.
func (h *Model) isWriter(a *interp.Atom) bool {
	return a.Has("WriteHeader") || a.Kind == interp.Lazy && slices.ContainsFunc(a.Nodes, h.Graph.HoldsWriter)
}

// mayBeOtherWriter reports whether a may have a header that is not the reply's: the run has
// lost track of it, or it is a standard writer that keeps its own, as an httptest.ResponseRecorder does.
func (h *Model) mayBeOtherWriter(a *interp.Atom) bool {
	keepsOwn := func(t *ir.Type) bool {
		isStdWriter := t != nil && t.Std && t.Method("WriteHeader") != nil
		return isStdWriter && t.ID != known.Response
	}
	switch {
	case !h.isWriter(a):
		return a.IsUnknown()
	case a.Kind == interp.Lazy:
		return slices.ContainsFunc(h.Labels(a), func(l *graph.Label) bool { return keepsOwn(l.Type) })
	}
	return keepsOwn(a.Type)
}

// mayBeReply reports whether a may be the reply's writer, its header, or a method of one.
func (h *Model) mayBeReply(a *interp.Atom) bool {
	return a.Payload() == &h.header || a.Payload().Kind == interp.Function || h.isWriter(a)
}

// mayLeadToReply reports whether code that is given a may get at the reply.
func (h *Model) mayLeadToReply(a *interp.Atom) bool {
	isScalar := a.Kind <= interp.Text || a.Kind == interp.Info
	mayHoldMore := !isScalar || a.Given || a.Cell != nil
	return !h.atHand && mayHoldMore || h.mayBeReply(a)
}

// Wrote notes a write to v, which sends the header if v is a ResponseWriter.
func (h *Model) Wrote(v interp.Value) {
	if h.upload == nil && v.Any(h.isWriter) {
		h.markSent(v.Only() != nil && v.Only().Kind == interp.Endpoint)
	}
}

// Method does what a method of a ResponseWriter or a transport does, and reports whether name is one.
func (h *Model) Method(site *interp.Site, a *interp.Atom, name string, args []interp.Value) ([]interp.Value, bool) {
	sender, sends := known.Senders[name]
	mayBeStd := a.Kind == interp.Unknown || a.Kind == interp.Box && a.Type.Std
	switch {
	case sends && mayBeStd && len(args) == 1:
		return h.CallRef(site, sender, a.Value(), args[0]), true
	case name == "Header" && h.Strict && h.mayBeOtherWriter(a):
		return []interp.Value{h.Choose(h.Conds.Fresh(), h.header.Value(), interp.NewUnknown("").Value())}, true
	case name == "Header" && h.isWriter(a):
		return []interp.Value{h.header.Value()}, true
	case name == "Hijack" && h.isWriter(a):
		return h.hijack(site, a), true
	case name == "WriteHeader" && isInformational(interp.Nth(args, 0).Only()):
	case name == "WriteHeader" && a.Kind == interp.Lazy && h.isWriter(a):
		if h.Watcher == nil { // a wrapper may keep the status until the first Write, as gin's does
			h.reply.begun = h.reply.begun.with(h.Conds, h.Path)
		}
	case (strings.HasPrefix(name, "Write") || strings.HasPrefix(name, "Flush")) && h.isWriter(a):
		mayBeInformational := name == "WriteHeader" && interp.Nth(args, 0).IsVague()
		h.markSent(a.Kind == interp.Endpoint && !mayBeInformational)
	default:
		return nil, false
	}
	return nil, true
}

// isInformational reports whether a status is a constant 1xx, after which the header is still open.
func isInformational(status *interp.Atom) bool {
	const switchingProtocols = 101 // which is final
	return status != nil && status.N/100 == 1 && status.N != switchingProtocols
}

// hijack returns the connection of a reply, and the buffers over it.
func (h *Model) hijack(site *interp.Site, w *interp.Atom) []interp.Value {
	var conn interp.Value
	switch {
	case w.Kind == interp.Lazy && site.Instr != nil && site.Instr.N > 0:
		conn = interp.NewLazy(h.Graph.Reg(site.Made.Func, site.Instr.Dst)).Value()
	case w.Kind == interp.Endpoint && !w.End.Assumed:
		conn = w.End.Conn
	default:
		open := interp.NewOpenConn(site.Origin)
		open.End.Served, conn = true, open.Value()
	}
	reader := h.NewStd(known.ConnReader, interp.Origin{}, interp.Parts{known.Inner: conn})
	buffers := h.ReadWriter(site.Origin, h.Wrap(known.BufReader, interp.Origin{}, reader), h.Wrap(known.BufWriter, site.Origin, conn))
	return []interp.Value{conn, buffers}
}

// Opaque notes what a call that is not followed may do to the header. It may write
// to a writer that it is given. Only if it reaches code that sets a length may it do that.
func (h *Model) Opaque(site *interp.Site, args []interp.Value) {
	if site.Instr != nil && known.KeepsFraming(site.Instr.Ref) {
		return
	}
	if h.Strict {
		h.handOverStrictly(site, args)
	}
	if site.Instr != nil && site.Instr.Op == ir.Lend {
		return
	}
	r := &h.reply
	mayHold := mayBeGivenHolder(site)
	mayFrame := func() bool { return site.Flags&ir.Std == 0 && h.framing.MaySetLength(site.Instr) }
	for _, o := range slices.Concat(args...) {
		isWriter := h.isWriter(o.Atom)
		isGiven := isWriter || mayHold && h.mayLeadToReply(o.Atom)
		switch {
		case slices.Contains(r.unsure, cond.Always): // there is nothing left to doubt
		case o.Atom == &h.header, isGiven && mayFrame():
			h.doubtLength(h.Conds.AndNot(h.Conds.And(h.Path, o.When), r.sent))
		case isWriter:
			r.begun = r.begun.with(h.Conds, h.Conds.And(h.Path, o.When))
		}
	}
}

// mayBeGivenHolder reports whether the types of a call's operands let one of them hold a reply.
func mayBeGivenHolder(site *interp.Site) bool {
	if site.Instr == nil || site.Flags&ir.Joins != 0 {
		return true
	}
	return site.Instr.Op == ir.Call && site.Flags&ir.Handed != 0 // its receiver may
}
