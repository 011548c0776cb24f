package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// An End is a file, a socket, or a message that is sent on one.
type End struct {
	Kind    stream.Kind
	Kinds   []stream.Kind // for stream.Open
	Name    string        // for stream.Open; for stream.Unknown, why it is
	Served  bool          // it is the connection of a server
	Regular bool          // it is a regular file, and only O_APPEND is in doubt
	Access  stream.Access // for a file
	Conn    Value         // for a message
	Assumed bool          // for a message: no server in sight has made it

	path *Atom // by which a file was opened
}

// NewEnd returns a file or socket.
func NewEnd(kind stream.Kind, at Origin) *Atom {
	return &Atom{Kind: Endpoint, Type: known.TypeByID(known.TypeOf(kind)), End: &End{Kind: kind}, Origin: at}
}

func newOpenEnd(name string, at Origin, kinds ...stream.Kind) *Atom {
	a := NewEnd(kinds[0], at)
	a.End = &End{Kind: stream.Open, Kinds: kinds, Name: name}
	return a
}

// NewOpenConn returns a net.Conn that is taken to be a plain socket.
func NewOpenConn(at Origin) *Atom { return newOpenEnd("a net.Conn", at, stream.TCP, stream.Unix) }

func (lib *Library) newFileOrPipe(name string, at Origin) Value {
	return newOpenEnd(name, at, stream.File, stream.Pipe).Value()
}

// NewMessage returns a stream.Response or a stream.Request that is sent on conn.
func NewMessage(kind stream.Kind, conn Value, at Origin) *Atom {
	return &Atom{Kind: Endpoint, Type: known.TypeByID(known.Response), End: &End{Kind: kind, Conn: conn}, Origin: at}
}

// NewReply returns the writer that a server makes. accepted is what its listener returns, if it is given one.
func (lib *Library) NewReply(server known.Model, accepted Value, at Origin) Value {
	tcp := NewEnd(stream.TCP, at)
	tcp.End.Served = true
	conn := tcp.Value()
	switch server {
	case known.ServeTLS:
		conn = lib.NewStd(known.TLSConn, at, nil)
	case known.ServeCGI:
		conn = lib.InMemory("a CGI gateway", at)
	case known.ServeOn:
		conn = lib.Map(accepted, func(a *Atom) Value {
			if a.Kind == Unknown && (!lib.Strict || a.Dynamic) {
				return NewOpenConn(at).Value() // as good a guess as an open ResponseWriter is
			}
			return a.Value()
		})
	}
	return NewMessage(stream.Response, conn, at).Value()
}

// NewHTTP2Reply returns the writer of a server that takes HTTP/2 without TLS.
func (lib *Library) NewHTTP2Reply(at Origin) Value {
	return NewMessage(stream.Response, lib.InMemory("an HTTP/2 connection", at), at).Value()
}

// OpenValue returns what a caller out of sight most likely passes as a t.
func (lib *Library) OpenValue(t *ir.Type, at Origin) Value {
	switch likeliest, kinds := known.Likeliest(t); {
	case likeliest == nil:
		return (&Atom{Type: t, Provenance: Provenance{Given: true, Why: "it is a parameter of type " + t.Name}}).Value()
	case len(kinds) > 0:
		name := "a value of type " + t.Name
		if t.Name == "" {
			name = "a stream"
		}
		a := newOpenEnd(name, at, kinds...)
		a.Given = true
		return a.Value()
	case likeliest.ID == known.Response:
		a := NewMessage(stream.Response, NewEnd(stream.TCP, Origin{}).Value(), at)
		a.End.Assumed = true
		return a.Value()
	case likeliest.ID == known.TCPListener:
		return lib.BoxAtom(lib.callersNetwork, likeliest, at).Value()
	default:
		return NewEnd(known.EndKind(t), at).Value()
	}
}

// KindsHere returns what an open end can still be on the present paths.
func (lib *Library) KindsHere(a *Atom) []stream.Kind {
	return slices.DeleteFunc(slices.Clone(a.End.Kinds), func(kind stream.Kind) bool {
		return a.cases != nil && !lib.Conds.Meet(lib.Path, lib.pick(a, kind))
	})
}

// newUnknownEnd returns a value that has the type of a kind of end, but of which the kernel may refuse anything.
func newUnknownEnd(like stream.Kind, why string, at Origin) Value {
	a := NewEnd(like, at)
	a.End = &End{Kind: stream.Unknown, Name: why}
	return a.Value()
}

// eitherEnd returns an end that the program makes, of a kind that it picks in a way that the run cannot tell.
func (lib *Library) eitherEnd(one, other stream.Kind, at Origin) Value {
	return lib.Choose(lib.Conds.Fresh(), NewEnd(one, at).Value(), NewEnd(other, at).Value())
}
