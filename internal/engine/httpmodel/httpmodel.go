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
	"github.com/zcvet/zcvet/internal/engine/bound"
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
	atHand    bool // its writer and header have been only in registers, so no other value leads to them
	chain     *chain
	questions []question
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
		return one(h.newHandler(site.Origin, func(_ *interp.Site, args []interp.Value) { h.serveFrom(site, name, interp.Nth(args, 0), arg) }))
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

func (h *Model) newHandler(at interp.Origin, serve func(*interp.Site, []interp.Value)) interp.Value {
	native := func(site *interp.Site, args []interp.Value) []interp.Value {
		serve(site, args)
		return nil
	}
	handler := &interp.Atom{Kind: interp.Function, Closure: &interp.Closure{Native: native}, Origin: at}
	return h.BoxAtom(handler, known.TypeByID(known.HandlerFunc), at).Value()
}

// ServeHTTP calls a handler, which may be a bare function.
func (h *Model) ServeHTTP(site *interp.Site, handler interp.Value, args ...interp.Value) {
	h.Branch(handler, func(a *interp.Atom) []interp.Value {
		if a.Has(known.ServeHTTP) || a.Kind == interp.Lazy && len(args) == 2 {
			return h.Invoke(site, a.Value(), known.ServeHTTP, args)
		}
		return h.Machine.Call(site, a.Value(), args)
	})
}

// serve runs a server for one request.
func (h *Model) serve(site *interp.Site, f known.Func, args []interp.Value) {
	handler := interp.Nth(args, f.Arg)
	if f.Type == known.Server {
		handler = h.Map(handler, func(server *interp.Atom) interp.Value { return h.Get(server, known.HandlerPart) })
	}
	handler = h.Map(handler, func(a *interp.Atom) interp.Value {
		if a == h.Zero {
			return h.Standard(known.DefaultMuxVariable)
		}
		return a.Value()
	})
	if f.Type == known.Server && !h.speaksHTTP1(interp.Nth(args, f.Arg)) {
		f.Model = known.ServeTLS // HTTP/2 has no kernel path either
	}
	mayTakeHTTP2 := f.Type == known.Server && h.Strict && h.mayHaveProtocols(interp.Nth(args, f.Arg))
	site = site.Inner()
	h.Escape(handler, ir.Shared) // other requests have been served before this one
	h.Spawn(func() {
		var accepted interp.Value
		if f.Model == known.ServeOn {
			accepted = h.Widen(interp.Nth(h.Invoke(site, interp.Nth(args, 1-f.Arg), "Accept", nil), 0), h.Graph.Supplied(site.Instr))
		}
		outer := h.request
		h.acceptRequest()
		if h.Path != cond.Never {
			h.Yield()
			h.Isolated(func() {
				w := h.NewReply(f.Model, accepted, site.Origin)
				if mayTakeHTTP2 {
					w = h.NewHTTP2Reply(site.Origin)
				}
				h.ServeHTTP(site, handler, w, nil)
			})
		}
		h.request = outer
	})
}

// mayHaveProtocols reports whether a server may be told which protocols to speak, which lets it take HTTP/2 without TLS.
func (h *Model) mayHaveProtocols(server interp.Value) bool {
	if server.IsVague() {
		return h.Graph.SetsProtocols
	}
	return server.Any(func(s *interp.Atom) bool { return h.Setting(s, "Protocols").Only() != h.Zero })
}

func (h *Model) speaksHTTP1(server interp.Value) bool {
	return len(server) == 0 || server.Any(func(s *interp.Atom) bool {
		return h.Setting(s, "Protocols").Any(func(p *interp.Atom) bool { return p.Kind != interp.Pointer || h.Get(p, http1Part).Only() != h.Zero })
	})
}

func (h *Model) serveFrom(site *interp.Site, name string, w, files interp.Value) {
	site = site.Inner()
	path := h.Path
	file := h.Widen(interp.Nth(h.Invoke(site, files, "Open", []interp.Value{nil}), 0), h.Graph.Supplied(site.Instr))
	if h.Path != cond.Never {
		h.serveContent(site, name, w, file)
	}
	h.Path = path
}

// serveContent sets the length, unless the content is encoded, and copies under a limit.
func (h *Model) serveContent(site *interp.Site, name string, w, content interp.Value) {
	r, path := &h.reply, h.Path
	h.setLength(h.Conds.AndNot(path, r.encoded.among(h.Conds, path)))
	for _, q := range h.questions {
		if q.kind == known.MethodIs && q.text == "HEAD" {
			h.Path = h.Conds.AndNot(h.Path, q.holds) // that reply has no body
		}
	}
	h.Copy(site, name, stream.IOCopy, w, h.ImplicitLimit(content, nil))
	h.Path = path
}

// control finds a method of a writer as an http.ResponseController does.
func (h *Model) control(site *interp.Site, w interp.Value, method string, depth int) []interp.Value {
	return h.Branch(w, func(a *interp.Atom) []interp.Value {
		switch {
		case a.Has(method) || a.Kind == interp.Lazy:
			return h.Invoke(site, a.Value(), method, nil)
		case a.Has("Unwrap") && depth < bound.Layers:
			return h.control(site, interp.Nth(h.Invoke(site, a.Value(), "Unwrap", nil), 0), method, depth+1)
		}
		return nil
	})
}
