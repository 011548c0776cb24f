package httpmodel

import (
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A reply with a length is chunked all the same if any code deletes that, or sets an encoding, or
// writes first. So in a strict run a length counts only while all that has had the reply is followed.

// doubtFraming notes, in a strict run, that anything may happen to the header on some paths.
func (h *Model) doubtFraming(paths cond.Cond) {
	if r := &h.reply; h.Strict {
		r.unframed = r.unframed.with(h.Conds, h.Conds.AndNot(paths, r.sent))
	}
}

// aroundGoroutine lets no length count that a goroutine sets, since it may do that too late.
func (h *Model) aroundGoroutine() (after func()) {
	before := h.reply.length
	return func() {
		if r := &h.reply; r.length != before {
			h.doubtLength(h.Conds.AndNot(r.length, before))
			r.length = h.Conds.And(r.length, before)
		}
	}
}

// MayBeUnframed reports whether, on some of the present paths, it is too late for a length to keep the reply from being chunked.
func (h *Model) MayBeUnframed() bool {
	r := &h.reply
	isLate := slices.Concat(r.begun, doubt{r.sent}).meets(h.Conds, h.Conds.AndNot(h.Path, r.length))
	return isLate || slices.Concat(r.unframed, r.encoded, doubt{r.chunked}).meets(h.Conds, h.Path)
}

// handOverStrictly notes what a call that is not followed may do to the reply.
func (h *Model) handOverStrictly(site *interp.Site, args []interp.Value) {
	// A function with no summary names no ResponseWriter. So it can only write to one, by another name.
	onlyWrites := site.NoSummary && (site.Instr == nil || !strings.HasPrefix(site.Instr.Ref.Pkg, "net/http"))
	isReply := func(a *interp.Atom, _ *ir.Field) bool { return a.Payload() == &h.header || h.isWriter(a) }
	isPlainWriter := func(a *interp.Atom, in *ir.Field) bool {
		return h.isWriter(a) && (in == nil || hidesReply(in.TypeOf()))
	}
	for _, o := range slices.Concat(args...) {
		paths := h.Conds.And(h.Path, o.When)
		switch {
		case !onlyWrites && h.Reaches(o.Value(), isReply), o.Payload() == &h.header:
			h.doubtFraming(paths)
		case onlyWrites && h.Reaches(o.Value(), isPlainWriter):
			h.reply.begun = h.reply.begun.with(h.Conds, paths)
		}
	}
}

// hidesReply reports whether t is an interface, such as io.Writer, that may hold a reply and is no ResponseWriter.
func hidesReply(t *ir.Type) bool { return t.Class == ir.Interface && t.Method("WriteHeader") == nil }

// mayUnframe reports whether setting a key to a value may have the reply chunked, in a way that the model does not work out.
func mayUnframe(key *interp.Atom, name string, value interp.Value) bool {
	if name == "Content-Length" && key.IsConstant() {
		return len(value) == 0 || value.Any(mayBeNoNumber) // net/http drops such a length
	}
	return name == "Transfer-Encoding" || mayBeFramingKey(key)
}

func mayBeNoNumber(text *interp.Atom) bool {
	_, err := strconv.ParseUint(text.Text, 10, 63)
	return err != nil && !text.IsFormatted() && !text.Given
}

// mayBeFramingKey reports whether a key is not known, and its start does not rule out those that frame a message.
func mayBeFramingKey(key *interp.Atom) bool {
	hasOtherStart := key.Kind == interp.Text && !startsFramingKey(key.Text)
	return !key.IsConstant() && !hasOtherStart
}

func startsFramingKey(prefix string) bool {
	return slices.ContainsFunc(known.FramingKeys, func(key string) bool {
		return len(prefix) <= len(key) && strings.EqualFold(key[:len(prefix)], prefix)
	})
}

// MayUnframeAside reports whether code that the run does not step through may change the
// header before it is written: the methods of the wrappers in w, or a hook that has kept the writer.
func (h *Model) MayUnframeAside(w *stream.Stream) bool {
	if !h.Strict || w.HTTP().Kind != stream.Response {
		return false
	}
	for ; w.Kind != stream.Response; w = w.Inner {
		if w.Layer != nil && h.wrapperUnframes(w.Layer) {
			return true
		}
	}
	return !h.atHand && h.Graph.AnyStray(func(fn *ir.Func) bool { return h.IsNear(fn.Unit()) && changesFraming(fn) })
}

// wrapperUnframes reports whether the WriteHeader or ReadFrom of a layer, or a function that they call, changes the framing.
func (h *Model) wrapperUnframes(l *stream.Layer) bool {
	var work []*ir.Func
	reach := func(ref ir.Ref) {
		if fn := ir.Lookup(h.Program, ref); fn != nil && !slices.Contains(work, fn) {
			work = append(work, fn)
		}
	}
	for _, owner := range []string{l.TypeName, l.Basis} {
		reach(ir.Ref{Pkg: l.Package, Name: owner + ".WriteHeader"})
		reach(ir.Ref{Pkg: l.Package, Name: owner + ".ReadFrom"})
	}
	for i := 0; i < len(work); i++ {
		if changesFraming(work[i]) {
			return true
		}
		for in := range work[i].Instrs() {
			if in.Op == ir.Call || in.Op == ir.Closure {
				reach(in.Ref)
			}
		}
	}
	return false
}

// changesFraming reports whether fn itself may take the length off a reply, or set an encoding.
func changesFraming(fn *ir.Func) bool {
	for in := range fn.Instrs() {
		if in.Op == ir.Invoke && in.Ref.Name == "Header" && fn.EscapeOf(in.Dst) != ir.Private {
			return true
		}
		f, _ := known.Lookup(in.Ref.Pkg, in.Ref.Name)
		sets := f.Model == known.SetHeader || f.Model == known.IndexHeader
		changesHeader := in.Op == ir.Call && (sets || f.Model == known.DelHeader)
		if !changesHeader || in.Args[0] == 0 { // a header that is not followed is no reply's
			continue
		}
		key := in.Args[f.Arg]
		if key >= 0 { // it is no constant
			return true
		}
		// To set a length does no harm, nor to delete an encoding.
		name := textproto.CanonicalMIMEHeaderKey(fn.Consts[^key].Text)
		if slices.Contains(known.FramingKeys, name) && sets != (name == "Content-Length") {
			return true
		}
	}
	return false
}
