package httpmodel

import (
	"strings"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// send is a call that sends a request.
func (h *Model) send(site *interp.Site, ref ir.Ref, f known.Func, args []interp.Value) {
	site = site.Inner()
	upload := func(url, body interp.Value, state message) {
		isNil := len(body) > 0 && !body.Any(func(a *interp.Atom) bool { return a != h.Zero })
		if isNil {
			return
		}
		conn := interp.Nth(args, 1) // of req.Write(conn)
		if f.Model != known.WriteMessage {
			conn = h.dial(site, ref, args[0], url)
		} else if len(conn) == 0 {
			return
		}
		state.unsure = state.unsure.with(h.Conds, cond.Certain(conn.IsVague())) // an unknown transport may set the length
		h.upload = &state
		h.Copy(site, ref.Short(), stream.ReadFrom, interp.NewMessage(stream.Request, conn, site.Origin).Value(), body)
		h.upload = nil
	}
	if f.Model == known.Post { // Post(url, contentType, body)
		upload(args[f.Arg-2], args[f.Arg], message{})
		return
	}
	h.Each(args[f.Arg], func(request *interp.Atom) {
		if request.Kind == interp.Pointer {
			state := h.framingOf(request)
			upload(h.Get(request, urlPart), h.Get(request, known.BodyField), state)
		} else if h.Strict && request.IsUnknown() {
			upload(nil, h.Get(request, known.BodyField), message{unsure: doubt{cond.Always}})
		}
	})
}

// framingOf returns what the fields of a request that the run has made say of its length.
func (h *Model) framingOf(request *interp.Atom) (state message) {
	length := h.Setting(request, "ContentLength")
	state.length = h.Where(length, func(a *interp.Atom) cond.Cond {
		isAssigned := a.IsUnknown() && !a.IsHavocked() // req.ContentLength = info.Size()
		return cond.Certain(a.N > 0 || isAssigned)
	})
	// A trailer or an explicit encoding asks for chunks.
	isSet := func(a *interp.Atom) cond.Cond { return cond.Certain(!a.IsConstant()) }
	state.unsure = doubt{h.Where(length, isSet), h.Where(h.Setting(request, "Trailer"), isSet)}
	state.unframed = doubt{h.Where(h.Setting(request, "TransferEncoding"), isSet)}
	// A length that some path sets is left out on the others for a reason.
	state.unsure = state.unsure.with(h.Conds, cond.Certain(h.Conds.Meet(h.Path, state.length)))
	return state
}

// dial returns the connection on which a client or a transport sends a request.
func (h *Model) dial(site *interp.Site, method ir.Ref, receiver, url interp.Value) interp.Value {
	starts := func(scheme string) bool {
		return url.Any(func(a *interp.Atom) bool { return a.Kind == interp.Text && strings.HasPrefix(a.Text, scheme) })
	}
	if starts("https") {
		return h.NewStd(known.TLSConn, interp.Origin{}, nil)
	}
	if h.namesHTTPS(site) && !starts("http:") {
		return interp.NewUnknown("its URL is out of sight, and the package's own URLs use TLS").Value()
	}
	transport := h.Zero.Value() // for the default one
	switch known.Receiver(method) {
	case "Client":
		if h.Strict && receiver.IsVague() && h.Graph.CustomTransport {
			return interp.NewUnknown(customWhy).Value()
		}
		transport = h.Map(receiver, func(client *interp.Atom) interp.Value { return h.Setting(client, "Transport") })
	case "Transport":
		transport = receiver
	}
	plain := interp.NewEnd(stream.TCP, interp.Origin{}).Value()
	return h.Map(transport, func(a *interp.Atom) interp.Value { return h.connOf(site, a, plain) })
}

// connOf returns the connection that a transport makes, which is plain unless it has a dialer or protocols of its own.
func (h *Model) connOf(site *interp.Site, transport *interp.Atom, plain interp.Value) interp.Value {
	if transport == h.Zero {
		transport = h.Standard(known.DefaultTransportVariable).Only()
	}
	switch {
	case h.Strict && h.mayBeCustom(transport):
		return interp.NewUnknown(customWhy).Value()
	case transport.Kind == interp.Box && !transport.Type.Std:
		return interp.NewUnknown("the request goes through " + transport.Type.Name + ", which may change it").Value()
	case !h.speaksHTTP1(transport.Value()):
		return h.InMemory("an HTTP/2 connection", interp.Origin{})
	}
	args := []interp.Value{nil, h.Text("tcp").Value(), nil} // a context, a network and an address
	for _, field := range []string{"DialContext", "Dial"} {
		if dialer := h.Setting(transport, field); dialer.Any(func(a *interp.Atom) bool { return a.Kind == interp.Function }) {
			path := h.Path
			conn := interp.Nth(h.Machine.Call(site, dialer, args), 0)
			h.Path = path
			if len(conn) == 0 {
				return h.Anything.Value()
			}
			return conn
		}
		args = args[1:] // Dial takes no context
	}
	return plain
}

const customWhy = "its client may have a transport, a dialer or protocols that the program sets up"

// mayBeCustom reports whether a transport may have a dialer or protocols that the run cannot tell.
func (h *Model) mayBeCustom(transport *interp.Atom) bool {
	if transport == h.Standard(known.DefaultTransportVariable).Only() {
		return h.Graph.CustomDefault
	}
	mayLackHTTP1 := h.Setting(transport, "Protocols").Any(func(p *interp.Atom) bool {
		return p != h.Zero && (p.Kind != interp.Pointer || h.Get(p, http1Part).Only() != h.Integer(1))
	})
	isVague := func(field string) bool { return h.Setting(transport, field).IsVague() }
	isUnknown := transport.Payload().IsUnknown() || isVague("DialContext") || isVague("Dial")
	return mayLackHTTP1 || isUnknown && h.Graph.CustomTransport
}

// namesHTTPS reports whether a package on the way to a call has only URLs that use TLS.
func (h *Model) namesHTTPS(site *interp.Site) bool {
	for t := site.Via; t != nil; t = t.Up {
		if t.At.Unit().NamesHTTPS {
			return true
		}
	}
	return site.Made.Func != nil && site.Made.Unit().NamesHTTPS
}
