package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A unit is a summary in the making, with indexes into its tables.
type unit struct {
	*ir.Unit
	*load.Selection
	spans   spans
	types   map[typeKey]int32
	fields  map[*types.Var]int32
	callees map[calleeKey]*callee
}

// A typeKey is the same for each mention of a named type, or of a pointer to one.
type typeKey struct {
	t       types.Type
	pointer bool
}

func newUnit(sel *load.Selection) *unit {
	return &unit{
		Unit: &ir.Unit{
			Path: sel.Types.Path(), Name: sel.Types.Name(), Module: sel.Header.Module,
			Types: []*ir.Type{{}}, Spans: []ir.Span{{}},
		},
		Selection: sel,
		spans:     spans{files: map[string]int32{}, nodes: map[token.Pos]ast.Node{}},
		types:     map[typeKey]int32{},
		fields:    map[*types.Var]int32{},
		callees:   map[calleeKey]*callee{},
	}
}

// carrying returns the index of t if it can carry a stream, or else 0.
func (u *unit) carrying(t types.Type) int32 {
	if !u.Shapes.Carries(t) {
		return 0
	}
	return u.typeIndex(t, types.IsInterface(t))
}

// typeIndex returns the index of t, with its methods if listed is set.
func (u *unit) typeIndex(t types.Type, listed bool) int32 {
	t = types.Unalias(t)
	key := typeKey{t: t}
	if ptr, ok := t.(*types.Pointer); ok {
		key = typeKey{types.Unalias(ptr.Elem()), true}
	}
	i, ok := u.types[key]
	if !ok {
		i = int32(len(u.Types))
		u.types[key] = i
		u.Types = append(u.Types, u.describe(t, key))
	}
	if out := u.Types[i]; listed && !out.Listed {
		out.Listed = true
		out.Methods = u.methods(t)
	}
	return i
}

// describe returns the summary of a type, without its methods.
func (u *unit) describe(t types.Type, key typeKey) *ir.Type {
	out := &ir.Type{Class: classOf(t), Carries: u.Shapes.Carries(t), Streams: u.Shapes.Streams(t), Inexact: true}
	s, isStruct := key.t.Underlying().(*types.Struct)
	out.Lone = isStruct && s.NumFields() == 1
	star := ""
	if key.pointer {
		star = "*"
	}
	if named, ok := key.t.(*types.Named); ok && named.Obj().Pkg() != nil {
		obj := named.Obj()
		out.Decl, out.Std = ir.Ref{Pkg: obj.Pkg().Path(), Name: obj.Name()}, u.Shapes.IsStd(obj.Pkg())
		out.ID, out.Name = star+out.Decl.Pkg+"."+obj.Name(), star+obj.Pkg().Name()+"."+obj.Name()
		out.Inexact = named.TypeArgs().Len() > 0 || obj.Parent() != obj.Pkg().Scope()
	} else if isStruct {
		var names []string
		for field := range s.Fields() {
			names = append(names, field.Name())
		}
		out.Name = star + "struct{" + strings.Join(names, "; ") + "}"
		out.ID = out.Name
	}
	if out.Carries {
		out.Struct = structBehind(t, map[types.Type]bool{})
	}
	return out
}

// structBehind returns the named struct that t is, points to or has elements of.
func structBehind(t types.Type, seen map[types.Type]bool) ir.Ref {
	if holder, ok := t.Underlying().(interface{ Elem() types.Type }); ok && !seen[t] {
		seen[t] = true
		return structBehind(holder.Elem(), seen)
	}
	if named := shape.Named(t); named != nil && classOf(named) == ir.Struct {
		return ir.Ref{Pkg: named.Obj().Pkg().Path(), Name: named.Obj().Name()}
	}
	return ir.Ref{}
}

func classOf(t types.Type) ir.Class {
	switch t.Underlying().(type) {
	case *types.Struct:
		return ir.Struct
	case *types.Pointer:
		return ir.Pointer
	case *types.Interface:
		return ir.Interface
	case *types.Signature:
		return ir.Signature
	case *types.Array, *types.Slice, *types.Map, *types.Chan:
		return ir.Container
	}
	return ir.Scalar
}

func (u *unit) methods(t types.Type) []ir.Method {
	var all []ir.Method
	if iface, ok := t.Underlying().(*types.Interface); ok {
		for fn := range iface.Methods() {
			all = append(all, ir.Method{Name: methodName(fn)})
		}
	} else {
		for sel := range types.NewMethodSet(t).Methods() {
			fn := sel.Obj().(*types.Func)
			if fn.Exported() || !u.Shapes.IsStd(fn.Pkg()) {
				all = append(all, u.method(t, fn, sel.Index()))
			}
		}
	}
	slices.SortFunc(all, func(a, b ir.Method) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// methodName keeps a namesake, such as a PacketConn's ReadFrom, apart from the method of package io.
func methodName(fn *types.Func) string {
	if shape.IsIOName(fn.Name()) && !shape.IsIO(fn) {
		return fn.Name() + "'"
	}
	return fn.Name()
}

// method says how t comes by fn. index is the way there through embedded fields, as package types gives it.
func (u *unit) method(t types.Type, fn *types.Func, index []int) ir.Method {
	m := ir.Method{Name: methodName(fn)}
	addressable := false
	for _, i := range index[:len(index)-1] {
		field := structOf(t).Field(i)
		if !field.Exported() && u.Shapes.IsStd(field.Pkg()) {
			break // the models know *net.TCPConn, not the type that it embeds
		}
		m.Path = append(m.Path, u.field(t, field))
		addressable = addressable || classOf(t) == ir.Pointer
		t = field.Type()
	}
	if types.IsInterface(t) {
		return m
	}
	if named := shape.Named(t); named != nil {
		m.Owner = ir.Ref{Pkg: fn.Pkg().Path(), Name: named.Obj().Name()}
		takesValue := classOf(fn.Signature().Recv().Type()) != ir.Pointer
		m.Deref = takesValue && classOf(t) == ir.Pointer && classOf(named) != ir.Struct
	}
	// In struct{ *os.File }, a call goes to the model of the embedded stream, which needs its type.
	isPromotedFromStd := len(m.Path) > 0 && u.Shapes.IsStd(fn.Pkg())
	if isPromotedFromStd && (u.Shapes.Streams(t) || shape.IsIO(fn)) {
		if addressable && classOf(t) == ir.Struct {
			t = types.NewPointer(t)
		}
		m.Recv = u.typeIndex(t, true)
	}
	return m
}

// structOf returns the struct that t is or points to, or nil.
func structOf(t types.Type) *types.Struct {
	if ptr, ok := t.Underlying().(*types.Pointer); ok {
		t = ptr.Elem()
	}
	s, _ := t.Underlying().(*types.Struct)
	return s
}

// field returns the index of a field of owner, or of a package variable if owner is nil.
func (u *unit) field(owner types.Type, v *types.Var) int32 {
	v = v.Origin()
	if i, ok := u.fields[v]; ok {
		return i
	}
	out := &ir.Field{Name: v.Name(), Exported: v.Exported(), Std: u.Shapes.IsStd(v.Pkg())}
	if v.Pkg() != nil {
		out.Owner.Pkg = v.Pkg().Path()
	}
	if owner != nil {
		out.Mutability = u.Mutability(v)
		out.Owner.Name = "struct"
		if named := shape.Named(owner); named != nil {
			out.Owner.Name = named.Obj().Name()
		}
	}
	i := int32(len(u.Fields))
	u.fields[v], u.Fields = i, append(u.Fields, out)
	out.Type = u.carrying(v.Type())
	if out.Type == 0 && classOf(v.Type()) == ir.Struct { // so that a run does not take it for a number
		out.Type = u.typeIndex(v.Type(), false)
	}
	return i
}
