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
	// made gives a result a new label, of the type id.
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
	case known.Dial, known.Accept:
		made(0, byNetwork(c, ref, f, known.TCPConn, known.UnixConn))
	case known.Listen:
		made(0, byNetwork(c, ref, f, known.TCPListener, known.UnixListener))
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
		g.add(dst, cell)
		if f.Type != "" {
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

// byNetwork returns unix if a call is known to be about a Unix socket, or else tcp. A run works out the kind again, from the call.
func byNetwork(c invocation, ref ir.Ref, f known.Func, tcp, unix string) string {
	hasNetwork := f.Arg < len(c.args) && c.args[f.Arg].Const != nil
	if hasNetwork && known.Network(c.args[f.Arg].Const.Text) == stream.Unix || known.ForUnix(ref) {
		return unix
	}
	return tcp
}

// applyModel makes a call on a value that a model has made, if that needs more than its method's model.
func (g *Graph) applyModel(c invocation, l *Label) bool {
	f, _ := known.Lookup(l.Ref.Pkg, l.Ref.Name)
	switch {
	case l.copy != nil: // a file server is served
		g.flow(c.arg(0), l.copy.Dst)
		l.copy.callers = append(l.copy.callers, c.Call)
	case l.Kind == Model && f.Model == known.Buffering: // an http.TimeoutHandler is
		buffer := g.newLabel(Label{Kind: Box, Type: known.TypeByID(known.TimeoutWriter), At: l.At})
		g.forward(c.with(known.ServeHTTP, nil, g.holding(buffer), c.arg(1)), l.Args[f.Arg].Node)
	case l.Kind == Model && (f.Model == known.Iterate || f.Model == known.Backward):
		yielded := []*Node{nil, g.loaded(l.Args[0].Node)} // an index and an element, of which it yields the last f.Arg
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
