// Package shape tells which Go types can have to do with a copy.
package shape

import (
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// A Classifier judges types as one package sees them.
type Classifier struct {
	pkg     *types.Package
	imports Imports
	streams reach
	holders reach
}

// Imports is what a package knows of those beneath it, by their paths.
type Imports interface {
	IsSummarised(path string) bool
	IsNear(path string) bool
	IndexOf(path string) *ir.Index
}

// NewClassifier returns a Classifier for the code of pkg.
func NewClassifier(pkg *types.Package, imports Imports) *Classifier {
	return &Classifier{pkg: pkg, imports: imports}
}

// Streams reports whether t is a stream, a handler, a listener or a file
// system, or a container or function of such.
func (c *Classifier) Streams(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return c.streams.ask(t, func() bool { return c.namedStreams(t) })
	case *types.Interface:
		for i := range t.NumMethods() {
			if c.isStreamMethod(t.Method(i)) {
				return true
			}
		}
	case *types.Struct:
		return anyField(t, func(f *types.Var) bool { return f.Embedded() && c.Streams(f.Type()) })
	case *types.TypeParam:
		return c.streams.ask(t, func() bool { return c.Streams(t.Underlying()) })
	default:
		return anyPart(t, c.Streams)
	}
	return false
}

func (c *Classifier) namedStreams(t *types.Named) bool {
	obj := t.Obj()
	if obj.Pkg() == nil {
		return false
	}
	if path := obj.Pkg().Path(); c.IsStd(obj.Pkg()) {
		switch t.Underlying().(type) {
		case *types.Interface, *types.Signature:
			return !known.IsNoStream(path) && c.Streams(t.Underlying())
		}
		return known.Followed(path, obj.Name())
	}
	origin := t.Origin()
	for i := range origin.NumMethods() {
		if c.isStreamMethod(origin.Method(i)) {
			return true
		}
	}
	return c.IsContext(t) || c.Streams(t.Underlying())
}

// IsContext reports whether t is what a router gives its handlers in place of a ResponseWriter.
func (c *Classifier) IsContext(t types.Type) bool {
	named := Named(t)
	if named == nil || named.Obj().Pkg() == nil {
		return false
	}
	router := known.RouterOf(named.Obj().Pkg().Path())
	return router != nil && router.Context == named.Obj().Name()
}

// IsWriter reports whether t is a ResponseWriter, or a router's context.
func (c *Classifier) IsWriter(t types.Type) bool {
	if iface, ok := t.Underlying().(*types.Interface); ok {
		for i := range iface.NumMethods() {
			if iface.Method(i).Name() == "WriteHeader" {
				return true
			}
		}
	}
	return c.IsContext(t)
}

func (c *Classifier) isStreamMethod(m *types.Func) bool {
	sig := m.Signature()
	switch m.Name() {
	case "ServeHTTP":
		return true
	case "Accept", "Open":
		return sig.Results().Len() == 2 && c.Streams(sig.Results().At(0).Type())
	}
	return IsIO(m)
}

// Carries reports whether a value of type t can be, hold or hand out a stream.
func (c *Classifier) Carries(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return false
	case *types.Pointer:
		return c.Carries(t.Elem())
	case *types.Named:
		return c.holders.ask(t, func() bool { return c.namedCarries(t) })
	case *types.Interface:
		for i := range t.NumMethods() {
			if m := t.Method(i); c.Streams(m.Signature()) || c.Carries(m.Signature()) || known.StartsServer(m.Name()) {
				return true
			}
		}
		return c.Streams(t)
	case *types.Signature:
		return answersRequest(t) || anyPart(t, c.Carries)
	case *types.Struct:
		return anyField(t, func(f *types.Var) bool { return c.Carries(f.Type()) })
	case *types.TypeParam:
		return true
	default:
		return anyPart(t, c.Carries)
	}
}

func (c *Classifier) namedCarries(t *types.Named) bool {
	pkg := t.Obj().Pkg()
	if c.Streams(t) {
		return true
	}
	if pkg == nil {
		return false
	}
	for i := range t.TypeArgs().Len() {
		if c.Carries(t.TypeArgs().At(i)) {
			return true
		}
	}
	if c.IsStd(pkg) {
		return false
	}
	origin := t.Origin()
	for i := range origin.NumMethods() {
		if m := origin.Method(i); pkg == c.pkg && c.Streams(m.Type()) || m.Exported() && c.isMoreThanOutput(m.Type()) {
			return true
		}
	}
	switch under := t.Underlying().(type) {
	case *types.Signature:
		if isOption(under) && pkg == c.pkg {
			return true
		}
	case *types.Struct:
		if pkg == c.pkg || isStdStruct(c, under) {
			return c.Carries(origin.Underlying())
		}
		index := c.imports.IndexOf(pkg.Path())
		if index != nil && ir.Has(index.Leads, t.Obj().Name()) {
			return true
		}
		return anyField(under, func(f *types.Var) bool {
			return f.Exported() && (c.isMoreThanOutput(f.Type()) || c.imports.IsNear(pkg.Path()) && c.Streams(f.Type()))
		})
	}
	return c.Carries(t.Underlying())
}

// isMoreThanOutput is like Streams, but leaves out interfaces that can only be
// written to. Half of all types hold one of those, for their log or their usage text.
func (c *Classifier) isMoreThanOutput(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	if !ok {
		if Named(t) != nil {
			return c.Streams(t)
		}
		return anyPart(t.Underlying(), c.isMoreThanOutput)
	}
	for i := range iface.NumMethods() {
		if m := iface.Method(i); m.Name() == "WriteHeader" || m.Name() != "Write" && c.isStreamMethod(m) {
			return c.Streams(t)
		} else if anyPart(m.Signature().Params(), func(t types.Type) bool { return Is(t, known.Conn.Decl) }) {
			return true // a handler of connections
		}
	}
	return c.IsContext(t)
}

// isOption reports whether sig is that of a functional option that may switch something on.
func isOption(sig *types.Signature) bool {
	if sig.Params().Len() != 1 {
		return false
	}
	ptr, ok := sig.Params().At(0).Type().(*types.Pointer)
	if !ok {
		return false
	}
	s, ok := ptr.Elem().Underlying().(*types.Struct)
	return ok && anyField(s, func(f *types.Var) bool { return f.Type() == types.Typ[types.Bool] })
}

// IsStd reports whether pkg is in the standard library.
func (c *Classifier) IsStd(pkg *types.Package) bool {
	return pkg == nil || pkg != c.pkg && known.IsStd(pkg.Path()) && !c.imports.IsSummarised(pkg.Path())
}

// isStdStruct reports whether s is declared in the standard library, as that of "type Server http.Server" is.
func isStdStruct(c *Classifier, s *types.Struct) bool {
	return s.NumFields() > 0 && c.IsStd(s.Field(0).Pkg())
}

// Traced reports whether the value graph follows values of type t. It does not
// follow the program's own structs: it takes each field for one variable.
func (c *Classifier) Traced(t types.Type) bool {
	switch under := t.Underlying().(type) {
	case *types.Interface:
		return under.Empty() || c.Carries(t)
	case *types.Signature:
		return c.Carries(t)
	case *types.Struct:
		if !isStdStruct(c, under) {
			return false
		}
		named := Named(t)
		return c.Carries(t) || named != nil && known.Holds(under.Field(0).Pkg().Path(), named.Obj().Name())
	case *types.Pointer:
		return !isOwnElem(t, under.Elem()) && c.Traced(under.Elem())
	case interface{ Elem() types.Type }:
		return IsAny(under.Elem()) || c.Carries(t)
	}
	return false
}

// isOwnElem reports whether t is declared as a pointer to a pointer, which may be itself.
func isOwnElem(t, elem types.Type) bool {
	_, named := types.Unalias(t).(*types.Named)
	_, pointer := elem.Underlying().(*types.Pointer)
	return named && pointer
}

func anyField(s *types.Struct, match func(*types.Var) bool) bool {
	for i := range s.NumFields() {
		if match(s.Field(i)) {
			return true
		}
	}
	return false
}

// anyPart tests the elements of a container or pointer, and a function's parameters and results.
func anyPart(t types.Type, match func(types.Type) bool) bool {
	switch t := t.(type) {
	case interface{ Elem() types.Type }:
		return match(t.Elem())
	case *types.Signature:
		return anyPart(t.Params(), match) || anyPart(t.Results(), match)
	case *types.Tuple:
		for i := range t.Len() {
			if match(t.At(i).Type()) {
				return true
			}
		}
	}
	return false
}

// answersRequest reports whether sig is that of an action which returns what a framework is to send, be it a file.
func answersRequest(sig *types.Signature) bool {
	isRequest := func(t types.Type) bool { return Is(t, known.RequestType) }
	return sig.Results().Len() > 0 && IsAny(sig.Results().At(0).Type()) && anyPart(sig.Params(), isRequest)
}

// Sends reports whether m is a method of an interface that an *http.Client or an *http.Transport may stand behind.
func Sends(m *types.Func) bool {
	_, named := known.Senders[m.Name()]
	params := m.Signature().Params()
	return named && IsAbstract(m) && params.Len() == 1 && Is(params.At(0).Type(), known.RequestType)
}

// TestsRequest reports whether sig is that of a predicate on an HTTP request.
func TestsRequest(sig *types.Signature) bool {
	return sig.Params().Len() == 1 && Is(sig.Params().At(0).Type(), known.RequestType) &&
		sig.Results().Len() == 1 && sig.Results().At(0).Type() == types.Typ[types.Bool]
}
