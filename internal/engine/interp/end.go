package interp

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/cond"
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
		return a.facts != nil && !lib.Conds.Meet(lib.Path, lib.pick(a, kind))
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

func (lib *Library) openFile(at Origin, path, appends Value, hasFlags bool) Value {
	if path.Any(func(a *Atom) bool { return a.Kind == Text && known.IsDevice(a.Text) }) {
		return newUnknownEnd(stream.File, "it is a device or a kernel file, whose driver decides", at)
	}
	if !hasFlags {
		return NewEnd(stream.File, at).Value()
	}
	return lib.Map(appends, func(bit *Atom) Value {
		switch bit.Kind {
		case Zero:
			return NewEnd(stream.File, at).Value()
		case Integer:
			return NewEnd(stream.AppendFile, at).Value()
		}
		if lib.Strict {
			return lib.eitherEnd(stream.File, stream.AppendFile, at)
		}
		a := newOpenEnd("a file with unknown flags", at, stream.File, stream.AppendFile)
		a.End.Regular = true
		return a.Value()
	})
}

// masked returns some of the bits of a file's flags.
func (lib *Library) masked(flags Value, mask int64) Value {
	return lib.Map(flags, func(a *Atom) Value {
		if a.Kind != Integer || a.Inexact {
			return a.Value()
		}
		return lib.Integer(a.N & mask).Value()
	})
}

// accessOf returns how a function opens a file. mode is the access mode, if it takes flags.
func accessOf(opener ir.Ref, model known.Model, mode Value) stream.Access {
	isAlways := func(kind Kind) bool {
		return len(mode) > 0 && !mode.Any(func(a *Atom) bool { return a.Kind != kind })
	}
	switch {
	case known.CreatesFile(opener), model == known.OpenFlags && isAlways(Integer):
		return stream.Writable
	case model == known.OpenFile, isAlways(Zero):
		return stream.ReadOnly
	}
	return stream.MaybeWritable
}

// networkOf returns the kind of connection that a function of package net makes for a network: Memory for datagrams, Open for
// the likeliest if the network is not known, and Unknown if a strict run cannot rule out datagrams.
func (lib *Library) networkOf(fn ir.Ref, network *Atom) stream.Kind {
	switch {
	case network.Kind == Text && !network.Inexact:
		return known.Network(network.Text)
	case known.ForTCP(fn):
		return stream.TCP
	case lib.Strict && !network.Given:
		return stream.Unknown
	}
	return stream.Open
}

const networkWhy = "its network is not a constant, and may be one of datagrams"

func (lib *Library) dial(at Origin, fn ir.Ref, network *Atom) Value {
	switch kind := lib.networkOf(fn, network); {
	case kind == stream.Memory:
		return lib.NewStd(known.PacketSocket, at, nil)
	case kind == stream.Unknown:
		return newUnknownEnd(stream.TCP, networkWhy, at)
	case kind != stream.Open:
		return NewEnd(kind, at).Value()
	case lib.Strict && !known.ForUnix(fn):
		return lib.eitherEnd(stream.TCP, stream.Unix, at)
	}
	return NewOpenConn(at).Value()
}

func (lib *Library) listen(at Origin, fn ir.Ref, network *Atom) Value {
	switch lib.networkOf(fn, network) {
	case stream.Memory:
		return lib.NewStd(known.PacketListener, at, nil)
	case stream.Unknown:
		return lib.BoxAtom(lib.unknownNetwork, known.TypeByID(known.TCPListener), at).Value()
	case stream.Open:
		return lib.BoxAtom(lib.callersNetwork, known.TypeByID(known.TCPListener), at).Value()
	case stream.Unix:
		return lib.NewStd(known.UnixListener, at, nil)
	}
	return lib.NewStd(known.TCPListener, at, nil)
}

func (lib *Library) accept(at Origin, ref ir.Ref, listener *Atom) Value {
	// An interface's Accept comes here without the box, and AcceptUnix with it.
	packets := known.TypeByID(known.PacketListener)
	switch {
	case known.Receiver(ref) == packets.Decl.Name, listener.Kind == Box && listener.Type.ID == packets.ID:
		return lib.NewStd(known.PacketSocket, at, nil)
	case listener.Payload() == lib.unknownNetwork && !known.ForTCP(ref):
		return newUnknownEnd(stream.TCP, networkWhy, at)
	case known.ForUnix(ref):
		return NewEnd(stream.Unix, at).Value()
	case listener.Payload() == lib.callersNetwork && !known.ForTCP(ref):
		return NewOpenConn(at).Value()
	}
	return NewEnd(stream.TCP, at).Value()
}

// stat returns the FileInfo of a file, or of a path.
func stat(file *Atom) Value {
	if file.shared || file.Kind == Box || file.Kind == Zero {
		return nil
	}
	return (&Atom{Kind: Info, Inner: file}).Value()
}

// stdMethod does what a method of a file, or of its FileInfo, does. It reports whether name is one.
func (lib *Library) stdMethod(site *Site, a *Atom, name string) ([]Value, bool) {
	var result Value
	isCallers := a.Kind == Unknown && a.Given
	isCallersFileSystem := isCallers && a.Type != nil && a.Type.Std
	switch {
	case name == "Stat" && (a.Kind == Endpoint || a.Kind == Lazy):
		result = stat(a)
	case name == "Size" && (a.Kind == Info || a.IsUnknown()):
		result = (&Atom{Provenance: Provenance{role: fileSize}}).Value()
	case name == "Mode" && a.Kind == Info:
		result = a.Value()
	case name == "IsDir" && (a.Kind == Info || a.IsUnknown()):
		result = lib.Boolean(lib.isIrregular(a))
	case name == "Open" && isCallersFileSystem:
		result = lib.OpenValue(known.FSFile, site.Origin)
	case a.Kind == Endpoint, a.Kind == Info, name == known.ContextValueMethod && a.IsUnknown():
	default:
		return nil, false
	}
	return []Value{result}, true
}

// isIrregular returns the condition under which the file that a describes is a folder or a device.
func (lib *Library) isIrregular(a *Atom) cond.Cond {
	if a.Kind != Info {
		return lib.Conds.Fresh()
	}
	return lib.answer(a.Inner, comparison{irregular, lib.Zero})
}

const irregular = "is no regular file"

// IsFolder reports whether the program has found that file is no regular one, on all the present paths.
func (lib *Library) IsFolder(file *Atom) bool {
	c, tested := lib.answers[asked{file, comparison{irregular, lib.Zero}}]
	if tested && lib.Conds.Implies(lib.Path, c) {
		return true
	}
	// A path may name something else by the time it is opened.
	return !lib.Strict && file.Kind == Endpoint && file.End.path != nil && lib.IsFolder(file.End.path)
}
