package syntax

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/shape"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Questions about objects and types.

// origin returns the declared form of a generic type's field or method.
func origin(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Var:
		return obj.Origin()
	case *types.Func:
		return obj.Origin()
	}
	return obj
}

// IsGlobal reports whether obj is declared at the top level of a package.
func IsGlobal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() }

// IsLocal reports whether obj is a parameter, a result or a local variable. It may be nil.
func IsLocal(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && !v.IsField() && !IsGlobal(v)
}

// IsFrom reports whether obj belongs to the package with an import path. It may be nil.
func IsFrom(obj types.Object, path string) bool {
	return obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == path
}

// IsNamed reports whether obj belongs to a package, and has one of the names.
func IsNamed(obj types.Object, path string, names ...string) bool {
	return IsFrom(obj, path) && slices.Contains(names, obj.Name())
}

// IsType reports whether t is, or points to, one of the named types of a package.
func IsType(t types.Type, path string, names ...string) bool {
	named := shape.Named(t)
	return named != nil && IsNamed(named.Obj(), path, names...)
}

// IsFile reports whether t is os.File, or points to one.
func IsFile(t types.Type) bool { return IsType(t, "os", "File") }

// IsEnd reports whether t is a file or a stream socket of the standard library, with nothing around it.
func IsEnd(t types.Type) bool { return IsFile(t) || IsType(t, "net", "TCPConn", "UnixConn") }

// IsBasic reports whether t is a boolean, a number or a string of one of the given kinds.
func IsBasic(t types.Type, kinds types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

// Deref returns what t points to, or t if it is no pointer.
func Deref(t types.Type) types.Type {
	if ptr, ok := t.Underlying().(*types.Pointer); ok {
		return ptr.Elem()
	}
	return t
}

// HasMethod reports whether the method set of t has an exported name. t may be nil.
func HasMethod(t types.Type, name string) bool {
	if t == nil {
		return false
	}
	obj, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	_, ok := obj.(*types.Func)
	return ok
}

// HasMember reports whether t or *t has an exported field or method at any depth, even an ambiguous one.
func HasMember(t types.Type, name string) bool {
	obj, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return obj != nil || path != nil
}

// DeclaresMember reports whether t itself has an exported field or method, and not by way of an embedded field.
func DeclaresMember(t types.Type, name string) bool {
	_, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return len(path) == 1
}

// IsStream reports whether t has a Read or a Write. t may be nil.
func IsStream(t types.Type) bool { return t != nil && (HasMember(t, "Read") || HasMember(t, "Write")) }

// Promotion returns an exported method of t or *t, or nil, and the embedded fields that it comes through.
func Promotion(t types.Type, name string) (fn *types.Func, fields []*types.Var) {
	obj, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	fn, ok := obj.(*types.Func)
	if !ok {
		return nil, nil
	}
	for _, i := range path[:len(path)-1] {
		field := Deref(t).Underlying().(*types.Struct).Field(i)
		t, fields = field.Type(), append(fields, field)
	}
	return fn.Origin(), fields
}

// ErrorType is the predeclared type error.
var ErrorType = types.Universe.Lookup("error").Type()

// IsStreamOn reports whether t is an io.Reader as a source, or an io.Writer as a destination.
func IsStreamOn(side stream.Side, t types.Type) bool {
	// The code in sight need not import package io, so the interface is made anew.
	tuple := func(all ...types.Type) *types.Tuple {
		var vars []*types.Var
		for _, t := range all {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", t))
		}
		return types.NewTuple(vars...)
	}
	params, results := tuple(types.NewSlice(types.Typ[types.Byte])), tuple(types.Typ[types.Int], ErrorType)
	method := types.NewFunc(token.NoPos, nil, side.Basic(), types.NewSignatureType(nil, nil, nil, params, results, false))
	return types.Implements(t, types.NewInterfaceType([]*types.Func{method}, nil).Complete())
}
