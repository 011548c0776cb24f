package httpmodel

import (
	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The servers and the handlers of net/http.

// newHandler returns an http.HandlerFunc whose body is a model.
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
			listener := interp.Nth(args, 1-f.Arg) // the first two operands are that and the handler or server
			accepted = h.Widen(interp.Nth(h.Invoke(site, listener, "Accept", nil), 0), h.Graph.Supplied(site.Instr))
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

// speaksHTTP1 reports whether a server or a transport may use HTTP/1. It does, unless it is given protocols that lack that.
func (h *Model) speaksHTTP1(server interp.Value) bool {
	mayAllow := func(protocols *interp.Atom) bool {
		return protocols.Kind != interp.Pointer || h.Get(protocols, http1Part).Only() != h.Zero
	}
	return len(server) == 0 || server.Any(func(s *interp.Atom) bool { return h.Setting(s, "Protocols").Any(mayAllow) })
}

// serveFrom serves what the Open of a file system returns.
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
