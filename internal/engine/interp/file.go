package interp

import (
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The models of files, and of what a program finds out about them.

// open is the model of os.Open, os.OpenFile and their kin.
func (lib *Library) open(site *Site, opener ir.Ref, f known.Func, args []Value) Value {
	path, flags := Nth(args, f.Arg), Nth(args, f.Arg+1)
	// Lowering keeps just the access mode and O_APPEND, if it sees which function is called.
	if site.Instr == nil || site.Instr.Op != ir.Call {
		flags = lib.masked(flags, known.LinuxAppend|known.AccessMode)
	}
	file := lib.openFile(site.Origin, path, lib.masked(flags, ^known.AccessMode), f.Model == known.OpenFlags)
	for _, o := range file {
		o.End.Access, o.End.path = accessOf(opener, f.Model, lib.masked(flags, known.AccessMode)), path.Only()
	}
	return file
}

// openFile returns the file at a path. If the function hasFlags, appends is their bit O_APPEND.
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
		result = unknown(Provenance{role: fileSize})
	case name == "Mode" && a.Kind == Info:
		result = a.Value()
	case name == "IsDir" && (a.Kind == Info || a.IsUnknown()):
		result = lib.Boolean(lib.isIrregular(a))
	case name == "Open" && isCallersFileSystem:
		result = lib.OpenValue(known.FSFile, site.Origin)
	case a.Kind == Endpoint, a.Kind == Info: // Close, Name and the like change nothing that is followed
	case name == known.ContextValueMethod && a.IsUnknown(): // the graph has what contexts hold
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
	return lib.isIrregularFile(a.Inner)
}

// IsFolder reports whether the program has found that file is no regular one, on all the present paths.
func (lib *Library) IsFolder(file *Atom) bool {
	c, tested := lib.answers[question{kind: isIrregular, of: file, other: lib.Zero}]
	if tested && lib.Conds.Implies(lib.Path, c) {
		return true
	}
	if lib.Strict { // a path may name something else by the time it is opened
		return false
	}
	return file.Kind == Endpoint && file.End.path != nil && lib.IsFolder(file.End.path)
}
