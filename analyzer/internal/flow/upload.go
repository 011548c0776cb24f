package flow

import (
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// urlPart holds the URL that http.NewRequest was given.
const urlPart = "url"

// stdField returns a field of what a points to, which is a struct of the standard library.
func (r *run) stdField(a *atom, name string) value {
	if a.payload().kind != pointer {
		return r.zero.value()
	}
	return r.load(r.part(a.payload().cell, name, flagField))
}

// flagField stands for any field that code out of sight may set.
var flagField = func() *ir.Field {
	u := &ir.Unit{Types: []*ir.Type{{}}, Fields: []*ir.Field{{Name: "of a request", Std: true}}}
	u.Link()
	return u.Fields[0]
}()

// send is a call that sends a request.
func (r *run) send(site *callSite, ref ir.Ref, f known.Func, args []value) {
	at := *site
	at.flags &^= ir.ArgSpans
	upload := func(url, body value, w *response) {
		if !r.resolve(body).any(func(a *atom) bool { return a != r.zero }) {
			return
		}
		w.run, w.conn = r, r.dial(&at, ref, args[0], url)
		w.unsure = r.conds.Or(w.unsure, certain(w.conn.isVague())) // an unknown transport may set the length
		request := &atom{kind: endpoint, typ: stdTypes[known.Response], end: &end{kind: stream.Request}, response: w, origin: site.origin}
		r.copy(&at, shortName(ref), stream.ReadFrom, request.value(), body)
	}
	if f.Model == known.Post {
		upload(args[f.Arg-2], args[f.Arg], new(response))
		return
	}
	r.each(args[f.Arg], func(request *atom) {
		if request.kind != pointer {
			return
		}
		w, length := new(response), r.stdField(request, "ContentLength")
		w.length = r.where(length, func(a *atom) cond.Cond { return certain(a.n > 0 || a.isUnknown() && a.text != forgottenWhy) })
		// A trailer or an explicit encoding asks for chunks.
		for _, v := range []value{length, r.stdField(request, "Trailer"), r.stdField(request, "TransferEncoding")} {
			w.unsure = r.conds.Or(w.unsure, r.where(v, func(a *atom) cond.Cond { return certain(!a.isConstant()) }))
		}
		upload(r.get(request, urlPart), r.get(request, "Body"), w)
	})
}

// dial returns the connection on which a client or a transport sends a request.
func (r *run) dial(site *callSite, method ir.Ref, receiver, url value) value {
	plain := r.newEnd(stream.TCP, origin{}).value()
	starts := func(scheme string) bool {
		return url.any(func(a *atom) bool { return a.kind == text && strings.HasPrefix(a.text, scheme) })
	}
	switch {
	case starts("https"):
		return r.newStd(known.TLSConn, origin{}, nil)
	case r.own.NamesHTTPS && !starts("http:"):
		return r.newUnknown("its URL is out of sight, and the package's own URLs use TLS").value()
	case strings.HasPrefix(method.Name, "Client."):
		receiver = r.mapped(receiver, func(client *atom) value { return r.stdField(client, "Transport") })
	case !strings.HasPrefix(method.Name, "Transport."):
		return plain
	}
	return r.mapped(receiver, func(transport *atom) value {
		if transport.kind == box && !transport.typ.Std {
			return r.newUnknown("the request goes through " + r.typeName(transport.typ) + ", which may change it").value()
		}
		for _, field := range []string{"DialContext", "Dial"} {
			if dialer := r.stdField(transport, field); dialer.any(func(a *atom) bool { return a.kind == function }) {
				args, path := []value{nil, r.text("tcp").value(), nil}, r.path
				if field == "Dial" {
					args = args[1:]
				}
				conn := nth(r.callValue(site, dialer, args), 0)
				r.path = path
				return conn
			}
		}
		return plain
	})
}
