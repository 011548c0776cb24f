package graph

import (
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// httpModel is model for the functions of net/http.
func (g *Graph) httpModel(c invocation, ref ir.Ref, f known.Func, made func(int, string) *Label) {
	arg, dst := c.arg(f.Arg), c.result(0)
	// served returns the files that a file server opens.
	served := func() *Node {
		c.supplied = new(Node)
		if f.Model == known.FileServer {
			g.forward(c.with("Open", c.supplied), arg)
			return c.supplied
		}
		file := g.newLabel(Label{Kind: Model, Type: known.TypeByID(known.IOFile), At: c.at, Ref: known.OpenInFS})
		g.forward(c.with("Open", g.openedAt(c.at)), arg)
		g.flow(g.openedAt(c.at), g.part(file, known.Inner).inside)
		g.add(c.supplied, file)
		return c.supplied
	}
	switch f.Model {
	case known.ServeContent:
		g.addCopy(c, c.arg(0), arg)
	case known.ServeFile:
		g.addCopy(c, c.arg(0), g.holding(g.assumed(known.TypeByID(known.File), c.at)))
	case known.ServeFileFS:
		g.addCopy(c, c.arg(0), served())
	case known.FileServer, known.FileServerFS:
		server := g.addCopy(c, new(Node), served())
		made(0, known.HandlerFunc).copy = server
		g.ifEmpty(server.Dst, func() { g.add(server.Dst, g.assumed(known.ResponseWriter, c.at)) })
	case known.Buffering:
		made(0, known.HandlerFunc)
	case known.CallHandler:
		c.method, c.args = "", c.args[1:]
		g.forward(c, arg)
	case known.Serve, known.ServeOn, known.ServeTLS, known.ServeCGI:
		g.serve(c, ref, f)
	case known.Hijack:
		writers := g.loaded(g.partOf(arg, known.Inner))
		g.forward(c.with("Unwrap", writers), writers)
		c.method, c.args = "Hijack", nil
		g.forward(c, writers)
	case known.NewRequest:
		request := g.newCell(c.at)
		g.flow(arg, g.part(request, known.BodyField).inside)
		g.add(dst, request)
	case known.Send:
		g.addCopy(c, nil, g.loaded(g.partOf(arg, known.BodyField)))
	case known.WriteMessage:
		g.addCopy(c, c.arg(1), g.loaded(g.partOf(arg, known.BodyField)))
	case known.Post:
		g.addCopy(c, nil, arg)
	case known.Route:
		mux := c.arg(0)
		if f.Type == known.DefaultMux {
			mux = g.defaultMux()
		}
		g.store(g.partOf(mux, routesPart), arg, c.at.Func)
	case known.Routing:
		g.each(c.arg(0), func(mux *Label) { g.route(c, mux) })
	}
}

// route adds mux.ServeHTTP(w, r), which may go to any of its routes.
func (g *Graph) route(c invocation, mux *Label) {
	if mux.Kind == Top {
		return
	}
	if mux.parts[writerPart] == nil {
		g.muxes = append(g.muxes, mux)
	}
	w, request := c.arg(1), c.arg(2)
	g.flow(w, g.part(mux, writerPart).inside)
	g.forward(c.with(known.ServeHTTP, nil, w, request), g.part(mux, routesPart).inside)
}

func (g *Graph) defaultMux() *Node {
	name := known.DefaultMuxVariable
	return g.field(&ir.Field{Owner: ir.Ref{Pkg: name.Pkg}, Name: name.Name, Std: true}).inside
}

// MuxWriters returns the writers that the chosen ServeMux values are given.
func (g *Graph) MuxWriters(choose func(*Label) bool) (nodes []*Node) {
	for _, mux := range g.muxes {
		if choose(mux) {
			nodes = append(nodes, mux.Part(writerPart))
		}
	}
	return nodes
}

// HandlerWriters returns the writers that are given to the handler which an instruction of fn puts in an interface.
// The parameter of its method would also have those of every other handler of that type.
func (g *Graph) HandlerWriters(fn *ir.Func, box *ir.Instr) (nodes []*Node) {
	for _, l := range g.Labels(g.Reg(fn, box.Dst)) {
		if l.Instr == box {
			nodes = append(nodes, l.Part(writerPart))
		}
	}
	return nodes
}

// Supplied returns the files that a call of a file server opens, or the connections that a server accepts.
func (g *Graph) Supplied(in *ir.Instr) *Node {
	if c := g.calls[in]; c != nil {
		return c.supplied
	}
	return nil
}

// Opened returns the files that the file system beneath an http.FS gives, by where that is made.
func (g *Graph) Opened(at ir.Place) *Node { return g.opens[at] }

func (g *Graph) openedAt(at ir.Place) *Node {
	if g.opens[at] == nil {
		g.opens[at] = new(Node)
	}
	return g.opens[at]
}

// serve adds a server, which calls its handler with a reply of its own.
func (g *Graph) serve(c invocation, ref ir.Ref, f known.Func) {
	reply := g.newLabel(Label{Kind: Reply, Type: known.TypeByID(known.Response), At: c.at, Ref: ref})
	if f.Model == known.ServeOn {
		c.supplied = g.part(reply, known.Inner).inside
		g.forward(c.with("Accept", c.supplied), c.arg(1-f.Arg))
		g.ifEmpty(c.supplied, func() { g.add(c.supplied, g.assumed(known.Conn, c.at)) })
	}
	handler := new(Node)
	if f.Type == known.Server {
		g.load(g.partOf(c.arg(f.Arg), known.HandlerPart), handler)
	} else {
		g.flow(c.arg(f.Arg), handler)
	}
	g.ifEmpty(handler, func() { g.flow(g.defaultMux(), handler) })
	g.forward(c.with(known.ServeHTTP, nil, g.holding(reply), g.top), handler)
}
