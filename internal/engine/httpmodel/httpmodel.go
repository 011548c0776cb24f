// Package httpmodel stands in for net/http and for the routing trees of popular routers.
//
// A server is run for one request. Its reply is a few conditions: the paths on
// which the header is written, and those on which a length is set before that. In
//
//	if size >= 0 { w.Header().Set("Content-Length", n) }
//	io.Copy(w, f)
//
// the copy has a length under size >= 0, and is chunked elsewhere. A router is the
// list of what was registered on it. Each route that may lead to the copy is run by
// itself, behind the middleware that covers it.
package httpmodel

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Model is the HTTP state of one run.
type Model struct {
	*interp.Machine
	request
	framing *graph.Framing
	header  interp.Atom // stands for the reply's header
	routers []*router   // those with a route that no request has been through
	upload  *message    // while a request is being sent

	// Guessed says that routes were served without all the middleware before them in sight.
	Guessed bool
	// Unframed says that a handler which is run by itself may get a reply that can no longer have a length.
	Unframed bool
}

// A request is the one that is being served.
type request struct {
	reply     message
	atHand    bool       // its writer and header have been only in registers, so no other value leads to them
	chain     *chain     // of the middleware that is running, for a router whose middleware calls Next
	questions []question // that the handlers so far have asked of it
	at        position
}

// New returns the model for a run.
func New(m *interp.Machine, framing *graph.Framing) *Model {
	h := &Model{Machine: m, framing: framing, header: interp.Atom{Kind: interp.Token}}
	m.OnStore = func(v interp.Value) { h.atHand = h.atHand && !v.Any(h.mayBeReply) }
	m.OnWeaken = h.carryLength
	m.OnSpawn = h.aroundGoroutine
	m.OnEscape = func(*interp.Atom) { h.doubtFraming(h.Path) }
	return h
}

// NewRequest starts on another request. Unless it is fresh, code out of sight has had its writer.
func (h *Model) NewRequest(fresh bool) {
	h.request = request{reply: message{unsure: doubt{cond.Certain(!fresh)}, unframed: doubt{cond.Certain(h.Unframed)}}}
}

// acceptRequest starts on a request whose writer the model itself makes.
func (h *Model) acceptRequest() {
	h.NewRequest(true)
	h.atHand, h.reply.unframed = true, nil
}

// Call does what a function of net/http or of a router does.
func (h *Model) Call(site *interp.Site, ref ir.Ref, f known.Func, args []interp.Value) []interp.Value {
	arg, name, first := interp.Nth(args, f.Arg), ref.Short(), interp.Nth(args, 0)
	one := func(v interp.Value) []interp.Value { return []interp.Value{v} }
	switch f.Model {
	case known.ServeContent:
		h.serveContent(site, name, first, arg)
	case known.ServeFile:
		h.serveContent(site, name, first, interp.NewEnd(stream.File, site.Origin).Value())
	case known.ServeFileFS:
		h.serveFrom(site, name, first, h.Wrap(known.IOFS, site.Origin, arg))
	case known.FileServer, known.FileServerFS:
		h.Escape(arg, ir.Shared)
		if f.Model == known.FileServerFS {
			arg = h.Wrap(known.IOFS, site.Origin, arg)
		}
		serve := func(_ *interp.Site, args []interp.Value) { h.serveFrom(site, name, interp.Nth(args, 0), arg) }
		return one(h.newHandler(site.Origin, serve))
	case known.Buffering:
		return one(h.newHandler(site.Origin, func(site *interp.Site, _ []interp.Value) {
			h.ServeHTTP(site, arg, h.NewStd(known.TimeoutWriter, site.Origin, nil), nil)
		}))
	case known.Strip:
		h.Escape(arg, ir.Shared)
		return one(h.newHandler(site.Origin, func(site *interp.Site, args []interp.Value) { h.strip(site, first, arg, args) }))
	case known.CallHandler:
		return h.Machine.Call(site, arg, args[1:])
	case known.Serve, known.ServeOn, known.ServeTLS, known.ServeCGI:
		h.serve(site, f, args)
	case known.Hijack:
		return h.Branch(arg, func(a *interp.Atom) []interp.Value { return h.control(site, h.Get(a, known.Inner), "Hijack", 0) })
	case known.Flush:
		h.markSent(false) // the controller may have found a wrapper's Flush
	case known.SetHeader, known.IndexHeader, known.DelHeader:
		h.setHeader(site, f.Model, first, arg, interp.Nth(args, f.Arg+1))
	case known.ReadHeader:
	case known.Ask:
		return one(h.Boolean(h.ask(known.Question(f.Arg), first)))
	case known.NewRequest:
		return one(h.NewObject(site.Origin, interp.Parts{known.BodyField: arg, urlPart: interp.Nth(args, f.Arg-1)}).Address.Value())
	case known.CloneRequest:
		return one(h.Map(first, func(a *interp.Atom) interp.Value {
			clone := h.Clone(a)
			h.Set(clone, contextPart, arg)
			return clone.Value()
		}))
	case known.GetContext:
		return one(h.Map(first, func(a *interp.Atom) interp.Value { return h.Get(a, contextPart) }))
	case known.CloneStruct:
		return one(h.Map(first, func(a *interp.Atom) interp.Value { return h.Clone(a).Value() }))
	case known.URLString:
		return one(h.Map(first, func(url *interp.Atom) interp.Value { return h.Setting(url, "Scheme") }))
	case known.AllowHTTP1:
		h.Each(first, func(a *interp.Atom) { h.Set(a, http1Part, arg) })
	case known.Send, known.Post, known.WriteMessage:
		h.send(site, ref, f, args)
	default:
		return h.routerCall(site, ref, f, args)
	}
	return nil
}

// The parts of a request that only models use.
const (
	urlPart     = "url" // what http.NewRequest was given
	contextPart = "context"
	http1Part   = "HTTP/1" // of an http.Protocols
)
