package shape

import (
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// Named returns the named type that t is or points to, or nil.
func Named(t types.Type) *types.Named {
	if ptr, ok := types.Unalias(t).(*types.Pointer); ok {
		t = ptr.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// Is reports whether t is, or points to, the named type.
func Is(t types.Type, name ir.Ref) bool {
	named := Named(t)
	if named == nil || named.Obj().Name() != name.Name {
		return false
	}
	return named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == name.Pkg
}

// IsBytes reports whether t is a byte slice.
func IsBytes(t types.Type) bool {
	s, ok := t.Underlying().(*types.Slice)
	if !ok {
		return false
	}
	b, ok := s.Elem().Underlying().(*types.Basic)
	return ok && b.Kind() == types.Byte
}

// IsError reports whether t is the type error.
func IsError(t types.Type) bool { return t == errorType }

// IsAnyError reports whether t implements error.
func IsAnyError(t types.Type) bool {
	return types.Implements(t, errorType.Underlying().(*types.Interface))
}

var errorType = types.Universe.Lookup("error").Type()

// IsIOName reports whether name is one that [IsIO] may accept.
func IsIOName(name string) bool {
	switch name {
	case "Read", "Write", "ReadAt", "WriteAt", "ReadFrom", "WriteTo", "SyscallConn":
		return true
	}
	return false
}

// IsIO reports whether m is one of the methods that a copy calls, by name and signature.
func IsIO(m *types.Func) bool {
	if !IsIOName(m.Name()) {
		return false
	}
	sig := m.Signature()
	params, results := sig.Params(), sig.Results()
	if sig.Recv() == nil || results.Len() != 2 || !IsError(results.At(1).Type()) {
		return false
	}
	count := types.Unalias(results.At(0).Type())
	switch m.Name() {
	case "Read", "Write":
		return params.Len() == 1 && IsBytes(params.At(0).Type()) && count == types.Typ[types.Int]
	case "ReadAt", "WriteAt":
		return params.Len() == 2 && IsBytes(params.At(0).Type()) && count == types.Typ[types.Int]
	case "ReadFrom":
		return params.Len() == 1 && Is(params.At(0).Type(), known.ReaderType) && count == types.Typ[types.Int64]
	case "WriteTo":
		return params.Len() == 1 && Is(params.At(0).Type(), known.WriterType) && count == types.Typ[types.Int64]
	}
	return params.Len() == 0 && Is(count, known.RawConnType)
}

// RefOf names a function or method. One of a module's own copy of package zerocopy goes by the public package's path.
func RefOf(fn *types.Func) ir.Ref {
	ref := ir.Ref{Name: fn.Name()}
	if fn.Pkg() != nil {
		ref.Pkg = fn.Pkg().Path()
	}
	if recv := fn.Signature().Recv(); recv != nil {
		if named := Named(recv.Type()); named != nil {
			ref.Name = named.Obj().Name() + "." + ref.Name
		}
	}
	if _, modelled := known.Lookup(known.ZeroCopy, ref.Name); modelled && IsZeroCopy(fn.Pkg()) {
		ref.Pkg = known.ZeroCopy
	}
	return ref
}

// IsZeroCopy reports whether pkg is package zerocopy, or a module's own copy of it.
func IsZeroCopy(pkg *types.Package) bool {
	if pkg == nil || pkg.Name() != "zerocopy" {
		return false
	}
	source := pkg.Scope().Lookup("Source")
	if source == nil {
		return false
	}
	method, _, _ := types.LookupFieldOrMethod(source.Type(), false, nil, "ZeroCopySource")
	return method != nil
}

// IsAbstract reports whether fn is the method of an interface.
func IsAbstract(fn *types.Func) bool {
	recv := fn.Signature().Recv()
	return recv != nil && types.IsInterface(recv.Type())
}

// IsAny reports whether t is an interface with no methods.
func IsAny(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.Empty()
}
