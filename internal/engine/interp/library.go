package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A Library makes the values that the standard library does: files, sockets, replies and wrappers.
type Library struct{ Heap }

// Wrap returns a standard wrapper around inner.
func (lib *Library) Wrap(id string, at Origin, inner Value) Value {
	return lib.Map(inner, func(a *Atom) Value {
		isBuffer := id == known.BufReader || id == known.BufWriter
		isAlready := a.Kind == Box && a.Type.ID == id
		if !isBuffer || !isAlready {
			return lib.NewStd(id, at, Parts{known.Inner: a.Value()})
		}
		// Package bufio does not buffer twice, unless it is asked for a larger buffer. Sizes are not followed.
		if lib.Strict {
			return lib.Choose(lib.Conds.Fresh(), a.Value(), lib.NewStd(id, at, Parts{known.Inner: a.Value()}))
		}
		return a.Value()
	})
}

// ImplicitLimit returns src under a limit that the copying function adds.
func (lib *Library) ImplicitLimit(src, n Value) Value {
	return lib.NewStd(known.LimitedReader, Origin{}, Parts{known.Inner: src, known.LimitField: n})
}

// ReadWriter returns a *bufio.ReadWriter.
func (lib *Library) ReadWriter(at Origin, reader, writer Value) Value {
	return lib.NewObject(at, Parts{known.ReaderPart: reader, known.WriterPart: writer}).Address.Value()
}

// Standard returns the one value of a variable in known.Variables.
func (lib *Library) Standard(name ir.Ref) Value {
	switch v := known.Variables[name]; {
	case lib.standard[name] != nil:
	case v.Open:
		lib.standard[name] = lib.newFileOrPipe(name.Short(), Origin{})
	default:
		lib.standard[name] = lib.NewStd(v.Type, Origin{}, nil)
		c := lib.standard[name].Only().Inner.Cell
		c.born, c.path = beforeRun, cond.Always
	}
	return lib.standard[name]
}
