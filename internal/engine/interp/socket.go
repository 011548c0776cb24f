package interp

import (
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The models of connections and listeners.

const networkWhy = "its network is not a constant, and may be one of datagrams"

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
