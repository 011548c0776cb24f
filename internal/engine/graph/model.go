package graph

import (
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The parts that only the graph gives to standard structs.
const (
	routesPart  = "routes"  // the handlers of a ServeMux
	writerPart  = "writer"  // the writers that a ServeMux, or a handler in an interface, is given
	contentPart = "content" // of a sync.Map or an atomic value
)

// model adds what a function of the standard library does with values.
func (g *Graph) model(c invocation, ref ir.Ref, f known.Func) {
	arg, dst := c.arg(f.Arg), c.result(0)
	made := func(result int, id string) *Label {
		l := g.newLabel(Label{Kind: Model, Type: known.TypeByID(id), At: c.at, Instr: c.instr, Ref: ref, Args: c.args, Result: result})
		g.add(c.result(result), l)
		return l
	}
	switch f.Model {
	case known.Copy, known.CopyN, known.CopyBuffer:
		g.addCopy(c, c.arg(0), c.arg(1))
	case known.OpenFile, known.OpenFlags, known.AnyFile, known.PipeEnd:
		made(0, known.File)
	case known.OSPipe:
		made(0, known.File)
		made(1, known.File)
	case known.Dial:
		made(0, [...]string{known.TCPConn, known.UnixConn}[isUnix(c, ref, f)])
	case known.Listen:
		made(0, [...]string{known.TCPListener, known.UnixListener}[isUnix(c, ref, f)])
	case known.Accept:
		made(0, [...]string{known.TCPConn, known.UnixConn}[isUnix(c, ref, f)])
	case known.Value:
		made(0, f.Type)
	case known.Wrap, known.Tee:
		g.flow(arg, g.part(made(0, f.Type), known.Inner).inside)
	case known.Limit:
		g.flow(c.arg(0), g.part(made(0, f.Type), known.Inner).inside)
	case known.Join:
		g.load(arg, g.part(made(0, f.Type), known.Inner).inside)
	case known.OpenIn:
		file := g.part(made(0, f.Type), known.Inner).inside
		g.each(arg, func(files *Label) {
			g.forward(c.with("Open", g.openedAt(files.At)), g.part(files, known.Inner).inside)
			g.flow(g.openedAt(files.At), file)
		})
	case known.Reset:
		// One from a pool is known only by this call.
		c.results = []*Node{arg}
		made(0, "*"+ref.Pkg+"."+known.Receiver(ref))
		g.store(g.partOf(arg, known.Inner), c.arg(1), c.at.Func)
	case known.Unwrap:
		g.load(g.partOf(arg, known.Inner), dst)
	case known.Identity, known.Strip:
		g.flow(arg, dst)
	case known.CloneRequest, known.CloneStruct:
		g.flow(c.arg(0), dst)
	case known.ReadWrite:
		both := g.newCell(c.at)
		g.flow(c.arg(0), g.part(both, known.ReaderPart).inside)
		g.flow(c.arg(1), g.part(both, known.WriterPart).inside)
		g.add(dst, both)
	case known.Struct:
		cell := g.newCell(c.at)
		if g.add(dst, cell); f.Type != "" {
			g.flow(arg, g.part(cell, f.Type).inside)
		}
	case known.RunCommand:
		g.addCopy(c, nil, g.loaded(g.partOf(arg, known.StdinField)))
	case known.CopyFS:
		c.supplied = new(Node)
		g.forward(c.with("Open", c.supplied), arg)
		g.addCopy(c, nil, c.supplied)
	case known.Put:
		g.store(g.partOf(c.arg(0), contentPart), arg, c.at.Func)
		g.load(g.partOf(c.arg(0), contentPart), dst) // a Swap returns what was there
	case known.Get:
		g.load(g.partOf(c.arg(0), contentPart), dst)
	case known.WithValue:
		g.flow(c.arg(2), g.context)
	case known.Iterate, known.Backward:
		made(0, "")
	default:
		g.httpModel(c, ref, f, made)
	}
}

// isUnix returns 1 if a call is known to be about a Unix socket, or else 0.
func isUnix(c invocation, ref ir.Ref, f known.Func) int {
	hasNetwork := f.Arg < len(c.args) && c.args[f.Arg].Const != nil
	if hasNetwork && known.Network(c.args[f.Arg].Const.Text) == stream.Unix || known.ForUnix(ref) {
		return 1
	}
	return 0
}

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
		g.each(c.arg(0), func(mux *Label) {
			if mux.Kind != Top {
				if mux.parts[writerPart] == nil {
					g.muxes = append(g.muxes, mux)
				}
				g.flow(c.arg(1), g.part(mux, writerPart).inside)
				g.forward(c.with(known.ServeHTTP, nil, c.arg(1), c.arg(2)), g.part(mux, routesPart).inside)
			}
		})
	}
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

// applyModel makes a call on a value that a model has made, if that needs more than its method's model.
func (g *Graph) applyModel(c invocation, l *Label) bool {
	f, _ := known.Lookup(l.Ref.Pkg, l.Ref.Name)
	switch {
	case l.copy != nil:
		g.flow(c.arg(0), l.copy.Dst)
		l.copy.callers = append(l.copy.callers, c.Call)
	case l.Kind == Model && f.Model == known.Buffering:
		buffer := g.newLabel(Label{Kind: Box, Type: known.TypeByID(known.TimeoutWriter), At: l.At})
		g.forward(c.with(known.ServeHTTP, nil, g.holding(buffer), c.arg(1)), l.Args[f.Arg].Node)
	case l.Kind == Model && (f.Model == known.Iterate || f.Model == known.Backward):
		yielded := []*Node{nil, g.loaded(l.Args[0].Node)}
		g.forward(c.with("", nil, yielded[2-f.Arg:]...), c.arg(0))
	case c.method == "Hijack" && l.Type != nil && l.Type.ID == known.Response:
		if conn := l.Part(known.Inner); conn != nil {
			g.flow(conn, c.result(0))
		} else if f.Model != known.ServeTLS {
			g.add(c.result(0), g.assumed(known.Conn, c.at))
		}
		g.flow(g.top, c.result(1))
	default:
		return false
	}
	return true
}
