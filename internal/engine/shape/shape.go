// Package shape tells which Go types can have to do with a copy. It has three classes of them:
//
//	Streams  io.Reader, *os.File, http.Handler, []net.Conn, func(net.Conn)
//	Carries  those, and struct{ conn net.Conn }, interface{ Body() io.Reader }, a type parameter
//	Traced   the values that the graph follows: most of those, and any
//
// A package sees less of the types of others than of its own. Else a logger's
// io.Writer would make half of all types carry a stream.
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
		return anyMethod(t, c.isStreamMethod)
	case *types.Struct:
		return anyField(t, func(f *types.Var) bool { return f.Embedded() && c.Streams(f.Type()) })
	case *types.TypeParam:
		return c.streams.ask(t, func() bool { return c.Streams(t.Underlying()) })
	default:
		return anyPart(t, c.Streams)
	}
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
	return anyMethod(t.Origin(), c.isStreamMethod) || c.IsContext(t) || c.Streams(t.Underlying())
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
	iface, ok := t.Underlying().(*types.Interface)
	return ok && anyMethod(iface, isWriteHeader) || c.IsContext(t)
}

func isWriteHeader(m *types.Func) bool { return m.Name() == "WriteHeader" }

// isStreamMethod reports whether m makes its receiver a stream, a handler, a listener or a file system.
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
		mayHandOut := func(m *types.Func) bool {
			return c.Streams(m.Signature()) || c.Carries(m.Signature()) || known.StartsServer(m.Name())
		}
		return anyMethod(t, mayHandOut) || c.Streams(t)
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
	isOwn, origin := pkg == c.pkg, t.Origin()
	passesStream := func(m *types.Func) bool { // func (s *Store) Get(key string) io.Reader
		if isOwn && c.Streams(m.Type()) {
			return true
		}
		return m.Exported() && c.isMoreThanOutput(m.Type())
	}
	if anyMethod(origin, passesStream) {
		return true
	}
	switch under := t.Underlying().(type) {
	case *types.Signature:
		if isOwn && isOption(under) {
			return true
		}
	case *types.Struct:
		if isOwn || c.isStdStruct(under) {
			return c.Carries(origin.Underlying())
		}
		return c.importedCarries(t.Obj(), under)
	}
	return c.Carries(t.Underlying())
}

// importedCarries is Carries for another package's struct, whose unexported fields this one cannot touch.
func (c *Classifier) importedCarries(name *types.TypeName, fields *types.Struct) bool {
	path := name.Pkg().Path()
	if index := c.imports.IndexOf(path); index != nil && ir.Has(index.Leads, name.Name()) {
		return true // one of its methods leads to a copy
	}
	return anyField(fields, func(f *types.Var) bool {
		if !f.Exported() {
			return false
		}
		// The user's own io.Writer may well be a copy's destination.
		return c.isMoreThanOutput(f.Type()) || c.imports.IsNear(path) && c.Streams(f.Type())
	})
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
	for m := range iface.Methods() {
		if isWriteHeader(m) || m.Name() != "Write" && c.isStreamMethod(m) {
			return c.Streams(t)
		}
		if anyPart(m.Signature().Params(), func(t types.Type) bool { return Is(t, known.Conn.Decl) }) {
			return true // a handler of connections
		}
	}
	return c.IsContext(t)
}

// isOption reports whether sig is that of a functional option that may switch something on.
//
//	type Option func(*config)
//	type config struct{ metered bool }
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
	if pkg == nil { // that of error
		return true
	}
	// With no module, a program's own package may have a path such as database/store.
	return pkg != c.pkg && known.IsStd(pkg.Path()) && !c.imports.IsSummarised(pkg.Path())
}

// isStdStruct reports whether s is declared in the standard library, as that of "type Server http.Server" is.
func (c *Classifier) isStdStruct(s *types.Struct) bool {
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
		if !c.isStdStruct(under) {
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

// isOwnElem reports whether t is declared as a pointer to a pointer, which may be itself: type P *P.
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

// A methodList is an interface or a named type.
type methodList interface {
	NumMethods() int
	Method(int) *types.Func
}

func anyMethod(t methodList, match func(*types.Func) bool) bool {
	for i := range t.NumMethods() {
		if match(t.Method(i)) {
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
//
//	func(r *http.Request) (any, error)
func answersRequest(sig *types.Signature) bool {
	isRequest := func(t types.Type) bool { return Is(t, known.RequestType) }
	return sig.Results().Len() > 0 && IsAny(sig.Results().At(0).Type()) && anyPart(sig.Params(), isRequest)
}

// Sends reports whether m is a method of an interface that an *http.Client or an *http.Transport may stand behind.
func Sends(m *types.Func) bool {
	_, named := known.Senders[m.Name()]
	return named && IsAbstract(m) && takesOnlyRequest(m.Signature())
}

// TestsRequest reports whether sig is that of a predicate on an HTTP request.
func TestsRequest(sig *types.Signature) bool {
	return takesOnlyRequest(sig) && sig.Results().Len() == 1 && sig.Results().At(0).Type() == types.Typ[types.Bool]
}

func takesOnlyRequest(sig *types.Signature) bool {
	return sig.Params().Len() == 1 && Is(sig.Params().At(0).Type(), known.RequestType)
}
