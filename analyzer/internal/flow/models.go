package flow

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// The parts of the objects that models make. Those of a limit are its real fields.
const (
	innerPart = "R"
	limitPart = "N"
	partsPart = "parts" // of a MultiReader or MultiWriter
	sidePart  = "side"  // of a TeeReader
)

// model does what a function of the standard library or of a router does.
func (r *run) model(site *callSite, ref ir.Ref, f known.Func, args []value) []value {
	arg, at := nth(args, f.Arg), site.origin
	one := func(v value) []value { return []value{v} }
	switch f.Model {
	case known.Copy, known.CopyBuffer:
		r.copy(site, shortName(ref), stream.IOCopy, nth(args, 0), nth(args, 1))
	case known.CopyN:
		r.copy(site, shortName(ref), stream.IOCopy, nth(args, 0), r.implicitLimit(nth(args, 1), nth(args, 2)))
	case known.ReadFull:
		r.invoke(site, nth(args, 0), "Read", []value{nth(args, 1)})

	case known.OpenFile, known.OpenFlags:
		return one(r.openFile(at, arg, nth(args, f.Arg+1), f.Model == known.OpenFlags))
	case known.AnyFile:
		return one(r.newOpenEnd("the result of "+shortName(ref), at, stream.File, stream.Pipe).value())
	case known.OSPipe:
		return []value{r.newEnd(stream.Pipe, at).value(), r.newEnd(stream.Pipe, at).value()}
	case known.PipeEnd:
		return one(r.newEnd(stream.Pipe, at).value())
	case known.Dial, known.Listen:
		return one(r.mapped(arg, func(network *atom) value { return r.connect(at, network, f.Model == known.Listen) }))
	case known.Accept:
		return one(r.mapped(arg, func(listener *atom) value {
			switch {
			case strings.HasPrefix(ref.Name, "Unix"):
				return r.newEnd(stream.Unix, at).value()
			case listener.payload() == r.anyNetwork && !strings.HasSuffix(ref.Name, "TCP"):
				return r.newOpenConn(at).value()
			}
			return r.newEnd(stream.TCP, at).value()
		}))

	case known.Value:
		return one(r.newStd(f.Type, at, nil))
	case known.Wrap:
		return one(r.wrap(f.Type, at, arg))
	case known.Limit:
		return one(r.newStd(f.Type, at, map[string]value{innerPart: nth(args, 0), limitPart: arg}))
	case known.Join:
		return one(r.newStd(f.Type, at, map[string]value{partsPart: arg}))
	case known.Tee:
		return one(r.newStd(f.Type, at, map[string]value{innerPart: arg, sidePart: nth(args, 1)}))
	case known.ReadWrite:
		return one(r.readWriter(at, nth(args, 0), nth(args, 1)))
	case known.Reset:
		r.each(arg, func(a *atom) {
			if c := r.target(a); c != nil {
				r.store(r.part(c, innerPart, nil), nth(args, 1))
			}
		})
	case known.Unwrap:
		return one(r.mapped(arg, func(a *atom) value { return r.get(a, innerPart) }))
	case known.Buffered:
		return one((&atom{kind: integer, n: 1, flag: true}).value())
	case known.Identity:
		return one(arg)
	case known.OpenIn:
		return one(r.mapped(arg, func(a *atom) value {
			file := nth(r.invoke(site, r.get(a, innerPart), "Open", args[1:]), 0)
			return r.newStd(f.Type, a.origin, map[string]value{innerPart: file})
		}))

	case known.Put, known.Get:
		key := r.zero.value()
		if len(args) > 1 && (f.Model == known.Get || f.Arg > 1) {
			key = args[1]
		}
		if f.Model == known.Get {
			return one(r.sharedGet(nth(args, 0), key))
		}
		r.sharedPut(nth(args, 0), key, arg)
	case known.WithValue:
		return one(r.newStd(f.Type, at, map[string]value{"parent": arg, "key": nth(args, 1), "value": nth(args, 2)}))
	case known.ContextValue:
		return one(r.contextValue(site, arg, nth(args, 1)))
	case known.Stat:
		return one(r.derived(arg, r.stat))
	case known.IsDir:
		return one(r.boolean(r.where(arg, r.isIrregular)))
	case known.IsRegular:
		return one(r.boolean(r.conds.Not(r.where(arg, r.isIrregular))))
	case known.Format:
		return one(r.mapped(arg, func(format *atom) value {
			start, _, _ := strings.Cut(format.text, "%")
			if format.kind != text || start == "" {
				return nil
			}
			return (&atom{kind: text, text: start, flag: true}).value()
		}))
	case known.Iterate, known.Backward:
		return one(r.iterator(nth(args, 0), f.Arg == 2, f.Model == known.Backward))
	case known.Exit:
		r.path = cond.Never
	default:
		if r.probe == nil {
			return r.httpModel(site, ref, f, args)
		}
	}
	return nil
}

func (r *run) wrap(id string, at origin, inner value) value {
	return r.mapped(inner, func(a *atom) value {
		if a.kind == box && a.typ.ID == id && (id == known.BufReader || id == known.BufWriter) {
			return a.value() // bufio does not buffer twice
		}
		return r.newStd(id, at, map[string]value{innerPart: a.value()})
	})
}

// implicitLimit returns src under a limit that the copying function adds.
func (r *run) implicitLimit(src, n value) value {
	return r.newStd(known.LimitedReader, origin{}, map[string]value{innerPart: src, limitPart: n})
}

func (r *run) readWriter(at origin, reader, writer value) value {
	return r.object(at, map[string]value{"Reader": reader, "Writer": writer}).address.value()
}

func (r *run) openFile(at origin, path, appends value, hasFlags bool) value {
	if path.any(func(a *atom) bool {
		return a.kind == text && slices.ContainsFunc([]string{"/dev/", "/proc/", "/sys/"}, func(dir string) bool {
			return strings.HasPrefix(a.text, dir) && !strings.HasPrefix(a.text, "/dev/shm/")
		})
	}) {
		a := r.newEnd(stream.File, at)
		a.end = &end{kind: stream.Unknown, name: "it is a device or a kernel file, whose driver decides"}
		return a.value()
	}
	if !hasFlags {
		return r.newEnd(stream.File, at).value()
	}
	return r.mapped(appends, func(bit *atom) value {
		switch bit.kind {
		case zero:
			return r.newEnd(stream.File, at).value()
		case integer:
			return r.newEnd(stream.AppendFile, at).value()
		}
		a := r.newOpenEnd("a file with unknown flags", at, stream.File, stream.AppendFile)
		a.end.moded = true
		return a.value()
	})
}

func (r *run) stat(file *atom) value {
	if file.kind != endpoint {
		return nil
	}
	return (&atom{kind: info, inner: file}).value()
}

// isIrregular returns the condition under which the file that a describes is a folder or a device.
func (r *run) isIrregular(a *atom) cond.Cond {
	if a.kind != info {
		return r.conds.Fresh()
	}
	return r.answer(a.inner, irregular)
}

// isFolder reports whether the program has found that file is no regular one, on all the present paths.
func (r *run) isFolder(file *atom) bool {
	c, tested := r.answers[asked{file, irregular}]
	return tested && !r.conds.Meet(r.path, r.conds.Not(c))
}

var irregular = comparison{"is no regular file", new(atom)}

// connect returns a connection or a listener on a network.
func (r *run) connect(at origin, network *atom, listen bool) value {
	kind := stream.Open
	if network.kind == text && !network.flag {
		kind = known.Network(network.text)
	}
	switch {
	case kind == stream.Memory:
		return r.inMemory(stream.PacketSocket, at)
	case !listen && kind == stream.Open:
		return r.newOpenConn(at).value()
	case !listen:
		return r.newEnd(kind, at).value()
	case kind == stream.Open:
		return r.boxAtom(r.anyNetwork, stdTypes[known.TCPListener], at).value()
	case kind == stream.Unix:
		return r.newStd(known.UnixListener, at, nil)
	}
	return r.newStd(known.TCPListener, at, nil)
}

func (r *run) iterator(slice value, indexed, backward bool) value {
	iterate := func(r *run, site *callSite, args []value) []value {
		return r.branch(slice, func(a *atom) []value {
			all, _ := r.elements(a)
			if backward {
				slices.Reverse(all)
			}
			stopped := cond.Never
			for _, element := range all {
				yielded := []value{element}
				if indexed {
					yielded = []value{nil, element}
				}
				more := r.truth(nth(r.callValue(site, nth(args, 0), yielded), 0))
				stopped = r.conds.Or(stopped, r.conds.AndNot(r.path, more))
				if r.path = r.conds.And(r.path, more); r.path == cond.Never {
					break
				}
			}
			r.path = r.conds.Or(r.path, stopped)
			return nil
		})
	}
	return (&atom{kind: function, closure: &closure{native: iterate}}).value()
}
