package ir

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/zcvet/zcvet/internal/engine/owner"
)

// A Type is what the analysis needs to know of a Go type.
type Type struct {
	ID      string // such as "*net/http.Server", without type arguments
	Name    string // such as "*http.Server"
	Decl    Ref    // the named type behind any pointer
	Struct  Ref    // the named struct that it is, behind any pointers and containers
	Class   Class
	Std     bool
	Carries bool     // it is, holds or leads to a stream
	Streams bool     // it is a stream, a handler, a listener or a file system, or a container or function of such
	Lone    bool     // a struct with a single field
	Inexact bool     // other types have the same ID: it is generic, or local, or has no name
	Listed  bool     // Methods is filled in
	Methods []Method // sorted by name

	unit *Unit
}

// A Class is the shape of a type.
type Class uint8

// The classes.
const (
	Scalar Class = iota
	Struct
	Pointer
	Interface // or a type parameter
	Signature
	Container // an array, slice, map or channel
)

// A Method says how a type comes by one of its methods. One that has the name
// of a method in package io, but not its signature, gets an apostrophe.
type Method struct {
	Name  string
	Path  []int32 // the embedded fields that it is promoted through
	Recv  int32   // the type at the end of Path, if a call must be boxed as that
	Owner Ref     // the type that declares it; zero if Path ends in an interface
	Deref bool    // the receiver is reached by a pointer, but is neither one nor a struct
}

// A Field is a field of a struct, or a package variable.
type Field struct {
	Owner      Ref // for a variable, only Pkg is set
	Name       string
	Type       int32
	Exported   bool
	Std        bool
	Mutability Mutability
	StoredBy   []int32 // the functions of this unit that store a stream there

	unit *Unit
}

// Link sets the back pointers that an encoding leaves out.
func (u *Unit) Link() {
	u.byName = make(map[string]*Func, len(u.Funcs))
	for _, f := range u.Funcs {
		f.unit, u.byName[f.Name] = u, f
	}
	u.users = sync.OnceValue(u.findUsers)
	for _, t := range u.Types {
		t.unit = u
	}
	for _, f := range u.Fields {
		f.unit = u
	}
}

func (u *Unit) findUsers() map[string][]*Func {
	users := map[string][]*Func{}
	for _, f := range u.Funcs {
		for in := range f.Instrs() {
			if in.Ref.Pkg == u.Path && (in.Op == Call || in.Op == Closure || in.Op == Bind) {
				users[in.Ref.Name] = append(users[in.Ref.Name], f)
			}
		}
	}
	return users
}

// Users returns the functions of f's package that call it, or make a closure or a method value of it.
func (f *Func) Users() []*Func { return f.unit.users()[f.Name] }

// Func returns the function of that name, or nil.
func (u *Unit) Func(name string) *Func { return u.byName[name] }

// Unit returns the unit whose tables the function refers to.
func (f *Func) Unit() *Unit { return f.unit }

// Size returns the number of the function's instructions and blocks.
func (f *Func) Size() int {
	n := len(f.Blocks)
	for i := range f.Blocks {
		n += len(f.Blocks[i].Instrs)
	}
	return n
}

// Instrs returns the function's instructions, in the order of its blocks.
func (f *Func) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, b := range f.Blocks {
			for i := range b.Instrs {
				if !yield(&b.Instrs[i]) {
					return
				}
			}
		}
	}
}

// Unit returns the unit whose tables the type refers to.
func (t *Type) Unit() *Unit { return t.unit }

// TypeOf returns the field's type.
func (f *Field) TypeOf() *Type { return f.unit.Types[f.Type] }

// Method returns the method of that name, or nil.
func (t *Type) Method(name string) *Method {
	i, ok := slices.BinarySearchFunc(t.Methods, name, func(m Method, name string) int { return strings.Compare(m.Name, name) })
	if !ok {
		return nil
	}
	return &t.Methods[i]
}

// Implements reports whether t has a method for each name in iface.
func (t *Type) Implements(iface *Type) bool {
	return !slices.ContainsFunc(iface.Methods, func(m Method) bool { return t.Method(m.Name) == nil })
}

// IsVariable reports whether f is a package variable.
func (f *Field) IsVariable() bool { return f.Owner.Pkg != "" && f.Owner.Name == "" }

// An Index is the part of a summary that importing packages need while they
// are summarised themselves. Each list is sorted.
type Index struct {
	Built []string // the exported functions that have a summary
	Leads []string // those that lead to a copy, and the types that have such a method
	Waits []string // the functions that may sleep, block or check a context

	Registers bool // its initializer may store something in another package

	Transports Transports
}

// Transports says what a package does to the transports of HTTP clients.
type Transports struct {
	Custom       bool // it gives a client a RoundTripper, a dialer or a set of protocols of its own
	Protocols    bool // it sets those of a client or a server
	NamesDefault bool // it names the default client or transport
}

// A Header is what is known of a package without reading its functions.
type Header struct {
	Module  string
	Home    owner.Home
	Funcs   int   // how many functions and methods it declares
	Imports Paths // outside the standard library
}

// Paths is a set of import paths. It is one string since go vet decodes
// a header once for each import that leads to its package.
type Paths string

// NewPaths returns the set of paths.
func NewPaths(paths []string) Paths {
	return Paths(strings.Join(slices.Sorted(slices.Values(paths)), " "))
}

// List returns the paths in order.
func (p Paths) List() []string { return strings.Fields(string(p)) }

// IsVast reports whether the package is another module's, and too large to read unless a
// stream goes there. Nearly all such are the generated clients of cloud services.
func (x *Header) IsVast() bool { return x != nil && !x.Home.Editable && x.Funcs > 3000 }

// IsNear reports whether the package is the own code of a user who analyses the package with the header own.
func (x *Header) IsNear(own *Header) bool {
	return x != nil && (x.Module == own.Module || own.Home.SharedWith(x.Home))
}

// Has reports whether a list of an Index holds name.
func Has(list []string, name string) bool {
	_, ok := slices.BinarySearch(list, name)
	return ok
}

// A Program gives the summaries of a package's dependencies. Each method
// returns nil for a package that has none. Index and Unit may have to type-check it.
type Program interface {
	Header(path string) *Header
	Index(path string) *Index
	Unit(path string) *Unit
}

// Lookup returns the summary of a function, or nil.
func Lookup(p Program, ref Ref) *Func {
	if u := p.Unit(ref.Pkg); u != nil {
		return u.Func(ref.Name)
	}
	return nil
}

// Ref returns the function that runs when the method is called, unless that is an interface's.
func (m *Method) Ref() Ref {
	return Ref{m.Owner.Pkg, m.Owner.Name + "." + strings.TrimSuffix(m.Name, "'")}
}

// Satisfies reports whether an assertion to target holds of a value whose type is t.
func (t *Type) Satisfies(target *Type) bool {
	if target.Class == Interface {
		return t.Implements(target)
	}
	return t.ID == target.ID
}

// IsStream reports whether the type has a Read or a Write.
func (t *Type) IsStream() bool { return t.Method("Read") != nil || t.Method("Write") != nil }

// IsInit reports whether f initializes its package's variables, or is declared as func init.
func (f *Func) IsInit() bool {
	return f != nil && !f.Literal && (f.Name == "init" || strings.HasPrefix(f.Name, "init#"))
}

// IsMethod reports whether the first parameter of f is a receiver.
func (f *Func) IsMethod() bool { return !f.Literal && strings.Contains(f.Name, ".") }

// HasPin reports whether f, or a statement in it, has a //zcvet:require.
func (f *Func) HasPin() bool {
	for in := range f.Instrs() {
		if in.Flags&Required != 0 {
			return true
		}
	}
	return f.Require != 0
}

// HasPin reports whether any function of u has one.
func (u *Unit) HasPin() bool { return slices.ContainsFunc(u.Funcs, (*Func).HasPin) }
