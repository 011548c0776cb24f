package ir

import (
	"slices"
	"strings"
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
