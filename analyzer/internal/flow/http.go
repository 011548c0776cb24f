package flow

import (
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A response is the state of net/http's own ResponseWriter. Each condition
// gives the paths on which something has happened to it.
type response struct {
	conn   value
	header atom
	run    *run
	open   bool // it is a parameter, not made by a server in sight

	sent    cond.Cond // the header is written
	length  cond.Cond // Content-Length is set in time
	unsure  cond.Cond // it may be, out of sight
	encoded cond.Cond // Content-Encoding is set
}

// isStale reports whether the response stands for the one that r serves. A
// router's context keeps the writer of the run that was used to look it up.
func (w *response) isStale(r *run) bool { return w.open && w.run != r }

// httpState is the request that a run is serving.
type httpState struct {
	serving   value
	responses []*response
	fresh     bool // nothing out of sight has had the writer
	chain     *chain
	questions []question
	routed    bool // a route has matched a part of the path
}

func (r *run) newRequest(fresh bool) { r.httpState = httpState{fresh: fresh} }

// writer returns the ResponseWriter being served, or else an open one.
func (r *run) writer(at origin) value {
	if r.serving == nil {
		conn := r.newEnd(stream.TCP, origin{})
		a := r.newResponse(conn.value(), at)
		a.response.open, a.response.unsure = true, certain(!r.fresh)
		r.serving = a.value()
	}
	return r.serving
}

// inPlay returns the responses that the present code may be writing. A router's
// context may not have been asked for its writer yet.
func (r *run) inPlay() []*response {
	r.writer(origin{})
	return r.responses
}

func (r *run) newResponse(conn value, at origin) *atom {
	w := &response{conn: conn, run: r}
	w.header = atom{kind: header, response: w}
	r.responses = append(r.responses, w)
	return &atom{kind: endpoint, typ: stdTypes[known.Response], end: &end{kind: stream.Response}, response: w, origin: at}
}

func (r *run) responseMethod(site *callSite, a *atom, name string) []value {
	w := a.response
	switch {
	case name == "Header":
		return []value{w.header.value()}
	case name == "Hijack":
		conn := w.conn
		if w.open {
			open := r.newOpenConn(site.origin)
			open.end.served, conn = true, open.value()
		}
		reader := r.newStd(known.ConnReader, origin{}, map[string]value{innerPart: conn})
		return []value{conn, r.readWriter(site.origin, r.wrap(known.BufReader, origin{}, reader), r.wrap(known.BufWriter, site.origin, conn))}
	case r.probe == nil && (strings.HasPrefix(name, "Write") || strings.HasPrefix(name, "Flush")):
		w.sent = r.conds.Or(w.sent, r.path)
	}
	return nil
}

// markSent notes a write to v, which sends the header if v is a ResponseWriter.
func (r *run) markSent(v value) {
	if v.any(func(a *atom) bool { return a.has("WriteHeader") }) {
		for _, w := range r.inPlay() {
			w.sent = r.conds.Or(w.sent, r.path)
		}
	}
}

// touchResponses notes what a call that is not followed may do to the header.
// The standard library only writes to a writer. Other code may set the length.
func (r *run) touchResponses(args []value, std bool) {
	for _, arg := range args {
		for _, o := range arg {
			holds := o.kind == header || !std && (o.kind > text && o.kind != info || o.open || o.cell != nil)
			for _, w := range r.inPlay() {
				switch {
				case holds && w.unsure != cond.Always:
					w.unsure = r.conds.Or(w.unsure, r.conds.AndNot(r.conds.And(r.path, o.when), w.sent))
				case !holds && o.response == w:
					// It may or may not write, so a length that is set later may be in time.
					w.sent = r.conds.Or(w.sent, r.conds.And(r.conds.And(r.path, o.when), r.conds.Fresh()))
				}
			}
		}
	}
}

func (r *run) setHeader(h, key value, remove bool) {
	r.each(h, func(a *atom) {
		responses := r.inPlay()
		if a.kind == header {
			responses = []*response{a.response}
		} else if !a.isUnknown() {
			return
		}
		r.each(key, func(key *atom) {
			for _, w := range responses {
				path := r.conds.AndNot(r.path, w.sent)
				switch name := strings.ToLower(key.text); {
				case remove && name == "content-length" && key.kind == text && a.kind == header:
					w.length = r.conds.AndNot(w.length, path)
				case remove:
				case !key.isConstant() || name == "transfer-encoding" || strings.HasPrefix(name, "trailer") || name == "content-length" && a.kind != header:
					w.unsure = r.conds.Or(w.unsure, path)
				case name == "content-length":
					w.length = r.conds.Or(w.length, path)
				case name == "content-encoding":
					w.encoded = r.conds.Or(w.encoded, path)
				}
			}
		})
	})
}

// httpModel does what a function of net/http or of a router does.
func (r *run) httpModel(site *callSite, ref ir.Ref, f known.Func, args []value) []value {
	arg, name := nth(args, f.Arg), shortName(ref)
	one := func(v value) []value { return []value{v} }
	switch f.Model {
	case known.ServeContent:
		r.serveContent(site, name, nth(args, 0), arg)
	case known.ServeFile:
		r.serveContent(site, name, nth(args, 0), r.newEnd(stream.File, site.origin).value())
	case known.ServeFileFS:
		r.serveFrom(site, name, nth(args, 0), r.wrap("net/http.ioFS", site.origin, arg))
	case known.FileServer, known.FileServerFS:
		if f.Model == known.FileServerFS {
			arg = r.wrap("net/http.ioFS", site.origin, arg)
		}
		made := *site
		made.flags &^= ir.ArgSpans
		return one(r.newHandler(site.origin, func(r *run, _ *callSite, args []value) []value {
			r.serveFrom(&made, name, nth(args, 0), arg)
			return nil
		}))
	case known.Buffering:
		return one(r.newHandler(site.origin, func(r *run, site *callSite, _ []value) []value {
			return r.serveHTTP(site, arg, r.newStd(known.TimeoutWriter, site.origin, nil), nil)
		}))
	case known.CallHandler:
		return r.callValue(site, arg, args[1:])
	case known.Serve, known.ServeOn, known.ServeTLS:
		r.serve(site, f, args)
	case known.Hijack:
		return r.branch(arg, func(a *atom) []value { return r.hijack(site, r.get(a, innerPart), 0) })
	case known.SetHeader, known.DelHeader:
		r.setHeader(nth(args, 0), arg, f.Model == known.DelHeader)
	case known.ReadHeader:
	case known.NewRequest:
		parts := map[string]value{"Body": arg, urlPart: nth(args, f.Arg-1)}
		return one(r.object(site.origin, parts).address.value())
	case known.Send, known.Post:
		r.send(site, ref, f, args)
	default:
		return r.routerModel(site, ref, f, args)
	}
	return nil
}

func (r *run) newHandler(at origin, serve func(*run, *callSite, []value) []value) value {
	handler := &atom{kind: function, closure: &closure{native: serve, serves: true}, origin: at}
	return r.boxAtom(handler, stdTypes[known.HandlerFunc], at).value()
}

// serveHTTP calls a handler, which may be a bare function.
func (r *run) serveHTTP(site *callSite, handler value, args ...value) []value {
	return r.branch(handler, func(a *atom) []value {
		if a.has("ServeHTTP") {
			return r.invoke(site, a.value(), "ServeHTTP", args)
		}
		return r.callAtom(site, a.payload(), args)
	})
}

// serve runs a server for one request.
func (r *run) serve(site *callSite, f known.Func, args []value) {
	handler := nth(args, f.Arg)
	if f.Type == known.Server {
		handler = r.mapped(handler, func(server *atom) value { return r.get(server, "Handler") })
	}
	handler = r.mapped(handler, func(a *atom) value {
		if a == r.zero {
			return r.defaultMux()
		}
		return a.value()
	})
	inner := *site
	inner.flags &^= ir.ArgSpans
	r.spawn(func() {
		tcp := r.newEnd(stream.TCP, site.origin)
		tcp.end.served = true
		conn := tcp.value()
		switch f.Model {
		case known.ServeOn:
			conn = nth(r.invoke(&inner, nth(args, 1-f.Arg), "Accept", nil), 0)
		case known.ServeTLS:
			conn = r.newStd(known.TLSConn, site.origin, nil)
		}
		conn = r.mapped(conn, func(a *atom) value {
			if a.isUnknown() {
				return r.newOpenConn(site.origin).value() // as good a guess as an open ResponseWriter is
			}
			return a.value()
		})
		outer := r.httpState
		r.newRequest(true)
		r.serving = r.newResponse(conn, site.origin).value()
		if r.path != cond.Never {
			r.serveHTTP(&inner, handler, r.serving, nil)
		}
		r.httpState = outer
	})
}

func (r *run) serveFrom(site *callSite, name string, w, files value) {
	inner := *site
	inner.flags &^= ir.ArgSpans
	path := r.path
	file := nth(r.invoke(&inner, files, "Open", []value{nil}), 0)
	if r.path != cond.Never {
		r.serveContent(&inner, name, w, file)
	}
	r.path = path
}

// serveContent sets the length, unless the content is encoded, and copies under a limit.
func (r *run) serveContent(site *callSite, name string, w, content value) {
	for _, w := range r.inPlay() {
		plain := r.conds.AndNot(r.conds.AndNot(r.path, w.sent), w.encoded)
		w.length = r.conds.Or(w.length, plain)
		w.unsure = r.conds.Or(w.unsure, r.path)
	}
	path := r.path
	for _, q := range r.questions {
		if q.kind == ir.MethodIs && q.text == "HEAD" {
			r.path = r.conds.AndNot(r.path, q.holds) // that reply has no body
		}
	}
	r.copy(site, name, stream.IOCopy, w, r.implicitLimit(content, nil))
	r.path = path
}

// hijack finds the Hijack method as an http.ResponseController does.
func (r *run) hijack(site *callSite, w value, depth int) []value {
	return r.branch(w, func(a *atom) []value {
		switch {
		case a.has("Hijack"):
			return r.invoke(site, a.value(), "Hijack", nil)
		case a.has("Unwrap") && depth < maxLayers:
			return r.hijack(site, nth(r.invoke(site, a.value(), "Unwrap", nil), 0), depth+1)
		}
		return nil
	})
}
