package interp

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The parts of the objects that models make, beside known.Inner.
const (
	PartsPart = "parts" // of a MultiReader or MultiWriter
	SidePart  = "side"  // of a TeeReader

	donePart = "done" // of a sync.Once

	// Of a context that context.WithValue has made:
	parentPart = "parent"
	keyPart    = "key"
	valuePart  = "value"
)

// model does what a function of the standard library or of a router does.
func (m *Machine) model(site *Site, ref ir.Ref, f known.Func, args []Value) []Value {
	caller := site
	site = new(*caller)
	site.Model = f.Model
	arg, at := Nth(args, f.Arg), site.Origin
	one := func(v Value) []Value { return []Value{v} }
	switch f.Model {
	case known.Copy, known.CopyBuffer:
		m.Copy(site, ref.Short(), known.CopyOp(ref), Nth(args, 0), Nth(args, 1))
	case known.CopyN:
		m.Copy(site, ref.Short(), known.CopyOp(ref), Nth(args, 0), m.ImplicitLimit(Nth(args, 1), Nth(args, 2)))
	case known.ReadFull:
		m.Invoke(site, Nth(args, 0), "Read", []Value{Nth(args, 1)})

	case known.OpenFile, known.OpenFlags:
		return one(m.orFailure(caller, m.open(site, ref, f, args)))
	case known.AnyFile:
		if m.Strict {
			return one(newUnknownEnd(stream.File, "it is made of a descriptor, which may be a pipe or be open with O_APPEND", at))
		}
		return one(m.newFileOrPipe("the result of "+ref.Short(), at))
	case known.OSPipe:
		return []Value{NewEnd(stream.Pipe, at).Value(), NewEnd(stream.Pipe, at).Value()}
	case known.PipeEnd:
		return one(NewEnd(stream.Pipe, at).Value())
	case known.Dial:
		return one(m.orFailure(caller, m.Map(arg, func(network *Atom) Value { return m.dial(at, ref, network) })))
	case known.Listen:
		return one(m.orFailure(caller, m.Map(arg, func(network *Atom) Value { return m.listen(at, ref, network) })))
	case known.Accept:
		return one(m.orFailure(caller, m.Map(arg, func(listener *Atom) Value { return m.accept(at, ref, listener) })))

	case known.Value:
		return one(m.NewStd(f.Type, at, nil))
	case known.Wrap:
		if f.Type == known.MaxBytesReader {
			return one(m.NewStd(f.Type, at, Parts{known.Inner: arg, known.LimitField: Nth(args, f.Arg+1)}))
		}
		return one(m.Wrap(f.Type, at, arg))
	case known.Struct:
		made := m.NewObject(at, nil)
		if f.Type != "" {
			m.Set(&made.Address, f.Type, arg)
		}
		return one(made.Address.Value())
	case known.RunCommand:
		m.Each(m.Map(arg, func(cmd *Atom) Value { return m.Get(cmd, known.StdinField) }), func(in *Atom) {
			if in.Kind != Endpoint || in.Type.ID != known.File { // a file is the command's to read
				m.Copy(site.Inner(), ref.Short(), stream.IOCopy, NewEnd(stream.Pipe, at).Value(), in.Value())
			}
		})
	case known.CopyFS:
		file := m.Widen(Nth(m.Invoke(site, arg, "Open", []Value{nil}), 0), m.Graph.Supplied(site.Instr))
		m.Copy(site.Inner(), ref.Short(), stream.IOCopy, NewEnd(stream.File, at).Value(), file)
	case known.Limit:
		return one(m.NewStd(f.Type, at, Parts{known.Inner: Nth(args, 0), known.LimitField: arg}))
	case known.Join:
		return one(m.NewStd(f.Type, at, Parts{PartsPart: arg}))
	case known.Tee:
		return one(m.NewStd(f.Type, at, Parts{known.Inner: arg, SidePart: Nth(args, 1)}))
	case known.ReadWrite:
		return one(m.ReadWriter(at, Nth(args, 0), Nth(args, 1)))
	case known.Reset:
		m.Each(arg, func(a *Atom) { m.Set(a, known.Inner, Nth(args, 1)) })
	case known.Unwrap:
		return one(m.Map(arg, func(a *Atom) Value { return m.Get(a, known.Inner) }))
	case known.Buffered:
		if m.steady.tests != nil { // see AtOneMoment
			return one(m.Zero.Value())
		}
		return one((&Atom{Kind: Integer, N: 1, Inexact: true, Provenance: Provenance{role: readAhead}}).Value())
	case known.Identity:
		m.Escape(arg, ir.Shared) // a clone is not quite its original
		return one(arg)
	case known.OpenIn:
		return one(m.Map(arg, func(a *Atom) Value {
			file := Nth(m.Invoke(site, m.Get(a, known.Inner), "Open", args[1:]), 0)
			return m.NewStd(f.Type, a.Origin, Parts{known.Inner: m.Widen(file, m.Graph.Opened(a.Made))})
		}))

	case known.Put, known.Get:
		key := m.Zero.Value()
		if len(args) > 1 && (f.Model == known.Get || f.Arg > 1) {
			key = args[1]
		}
		if f.Model == known.Get {
			return one(m.sharedGet(Nth(args, 0), key))
		}
		m.sharedPut(Nth(args, 0), key, arg)
	case known.WithValue:
		return one(m.NewStd(f.Type, at, Parts{parentPart: arg, keyPart: Nth(args, 1), valuePart: Nth(args, 2)}))
	case known.ContextValue:
		return one(m.contextValue(site, arg, Nth(args, 1)))
	case known.Stat:
		return one(m.derived(arg, stat))
	case known.IsDir:
		return one(m.Boolean(m.Where(arg, m.isIrregular)))
	case known.IsRegular:
		return one(m.Boolean(m.Conds.Not(m.Where(arg, m.isIrregular))))
	case known.Format:
		return one(m.Map(arg, m.formatted))
	case known.Iterate, known.Backward:
		return one(m.iterator(Nth(args, 0), f.Arg == 2, f.Model == known.Backward))
	case known.Exit:
		m.Path = cond.Never
	default:
		if m.Watcher == nil {
			return m.Host.Model(site, ref, f, args)
		}
		if f.Model == known.Flush {
			m.Watcher.Intercept(site, m.Anything.Value(), "Flush", nil)
		}
	}
	return nil
}

// formatted returns what is known of the result of fmt.Sprintf: how it starts, or that it is most likely a number.
func (m *Machine) formatted(format *Atom) Value {
	if m.Strict && (format.Text == "%d" || format.Text == "%v") {
		return unknown(Provenance{role: printed, final: true})
	}
	start, _, _ := strings.Cut(format.Text, "%")
	if format.Kind != Text || start == "" {
		return nil
	}
	return (&Atom{Kind: Text, Text: start, Inexact: true}).Value()
}

// iterator returns the function that slices.Values, All or Backward does.
func (m *Machine) iterator(slice Value, indexed, backward bool) Value {
	iterate := func(site *Site, args []Value) []Value {
		return m.Branch(slice, func(a *Atom) []Value {
			all, _ := m.Elements(a)
			if backward {
				slices.Reverse(all)
			}
			stopped := cond.Never
			for _, element := range all {
				yielded := []Value{element}
				if indexed {
					yielded = []Value{nil, element}
				}
				more := m.Truth(Nth(m.Call(site, Nth(args, 0), yielded), 0))
				stopped = m.Conds.Or(stopped, m.Conds.AndNot(m.Path, more))
				if !m.Narrow(m.Path, more) {
					break
				}
			}
			m.Path = m.Conds.Or(m.Path, stopped)
			return nil
		})
	}
	return (&Atom{Kind: Function, Closure: &Closure{Native: iterate}}).Value()
}
