package httpmodel

import (
	"net/textproto"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// setHeader sets or deletes a key, as how says. A header that the run does not know may be the reply's.
func (h *Model) setHeader(site *interp.Site, how known.Model, header, key, value interp.Value) {
	h.Each(header, func(a *interp.Atom) {
		isReply := a == &h.header
		if !isReply && !a.IsUnknown() {
			return
		}
		h.Each(key, func(key *interp.Atom) {
			name := key.Text
			if how != known.IndexHeader {
				name = textproto.CanonicalMIMEHeaderKey(name)
			}
			if how != known.DelHeader {
				h.setKey(site, isReply, key, name, value)
			} else if isReply {
				h.deleteKey(key, name)
			}
		})
	})
}

// inTime returns those of the present paths on which a change to the header still counts.
func (h *Model) inTime() cond.Cond { return h.Conds.AndNot(h.Path, h.reply.sent) }

func (h *Model) deleteKey(key *interp.Atom, name string) {
	r, paths := &h.reply, h.inTime()
	if !key.IsConstant() {
		h.doubtFraming(paths)
	}
	if name == "Content-Length" {
		r.length, r.tried = h.Conds.AndNot(r.length, paths), r.tried.except(h.Conds, paths)
	}
}

// setKey sets a key in the reply's header or, unless isReply, in one that may be the reply's.
func (h *Model) setKey(site *interp.Site, isReply bool, key *interp.Atom, name string, value interp.Value) {
	r, paths := &h.reply, h.inTime()
	if isReply && mayUnframe(key, name, value) {
		h.doubtFraming(paths)
	}
	rulesOutLength := name == "Transfer-Encoding" || strings.HasPrefix(name, "Trailer")
	switch {
	case name == "Transfer-Encoding" && isReply && value.Only() == h.Text("chunked"):
		h.markChunked(paths)
	case mayBeFramingKey(key), rulesOutLength, name == "Content-Length" && !isReply:
		h.doubtLength(paths)
	case name == "Content-Length":
		h.setLength(h.Path)
		if site.Flags&ir.IfKnown != 0 { // if size >= 0 { ... }: the other paths have no length to give
			h.doubtLength(cond.Always)
		}
	case name == "Content-Encoding":
		r.encoded = r.encoded.with(h.Conds, paths)
	}
}
