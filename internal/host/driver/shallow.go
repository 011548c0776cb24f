package driver

import (
	"go/types"
	"iter"
)

// shallow returns a copy of a package's exported declarations, for export data,
// in which each defined type of another package is only a name.
//
// Export data repeats all that its types can reach. So each of the hundreds of small
// packages of a Kubernetes client would hold the whole API once more. The decoder skips
// a declaration that its package already has, and here the dependencies are always
// decoded first. (Go 1.28 has this as an option of go/types/exportdata.)
func shallow(pkg *types.Package) *types.Package {
	c := copier{
		from: pkg, to: types.NewPackage(pkg.Path(), pkg.Name()),
		copies: map[types.Type]types.Type{}, constraints: map[*types.TypeParam]types.Type{},
	}
	for _, name := range pkg.Scope().Names() {
		if obj := pkg.Scope().Lookup(name); obj.Exported() {
			c.to.Scope().Insert(c.object(obj))
		}
	}
	for i := 0; i < len(c.bodies); i++ { // each may add more
		c.bodies[i]()
	}
	for param, constraint := range c.constraints {
		param.SetConstraint(constraint) // this looks into types, which must have their bodies
	}
	return c.to
}

type copier struct {
	from, to *types.Package
	copies   map[types.Type]types.Type

	// A type can refer to itself only through a body or a constraint, so those are copied later.
	bodies      []func()
	constraints map[*types.TypeParam]types.Type
}

func (c *copier) pkg(obj types.Object) *types.Package {
	if obj.Pkg() == c.from {
		return c.to
	}
	return obj.Pkg()
}

func (c *copier) object(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Const:
		return types.NewConst(obj.Pos(), c.to, obj.Name(), c.typ(obj.Type()), obj.Val())
	case *types.Var:
		return c.variable(obj)
	case *types.Func:
		return c.function(obj, nil)
	}
	return c.typ(obj.Type()).(interface{ Obj() *types.TypeName }).Obj() // a defined type or an alias
}

func (c *copier) typ(t types.Type) types.Type {
	made, ok := c.copies[t]
	if !ok {
		made = c.newType(t)
		c.copies[t] = made
	}
	return made
}

func (c *copier) newType(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Named:
		return c.named(t)
	case *types.Alias:
		return c.alias(t)
	case *types.TypeParam:
		param := types.NewTypeParam(c.name(t.Obj()), nil)
		c.bodies = append(c.bodies, func() { c.constraints[param] = c.typ(t.Constraint()) })
		return param
	case *types.Pointer:
		return types.NewPointer(c.typ(t.Elem()))
	case *types.Slice:
		return types.NewSlice(c.typ(t.Elem()))
	case *types.Array:
		return types.NewArray(c.typ(t.Elem()), t.Len())
	case *types.Chan:
		return types.NewChan(t.Dir(), c.typ(t.Elem()))
	case *types.Map:
		return types.NewMap(c.typ(t.Key()), c.typ(t.Elem()))
	case *types.Signature:
		return c.signature(t, nil)
	case *types.Struct:
		tags := make([]string, t.NumFields())
		for i := range tags {
			tags[i] = t.Tag(i)
		}
		return types.NewStruct(mapped(t.Fields(), c.field), tags)
	case *types.Interface:
		method := func(m *types.Func) *types.Func { return c.function(m, nil) }
		made := types.NewInterfaceType(mapped(t.ExplicitMethods(), method), mapped(t.EmbeddedTypes(), c.typ))
		if t.IsImplicit() {
			made.MarkImplicit()
		}
		return made
	case *types.Union:
		return types.NewUnion(mapped(t.Terms(), func(term *types.Term) *types.Term {
			return types.NewTerm(term.Tilde(), c.typ(term.Type()))
		}))
	}
	return t // a basic type
}

func (c *copier) named(t *types.Named) types.Type {
	switch {
	case t.Obj().Pkg() == nil: // error or comparable
		return t
	case t.TypeArgs().Len() > 0:
		return c.instance(t.Origin(), t.TypeArgs())
	}
	made := types.NewNamed(c.name(t.Obj()), nil, nil)
	made.SetTypeParams(c.typeParams(t.TypeParams()))
	if t.Obj().Pkg() != c.from {
		made.SetUnderlying(placeholder(t))
		return made
	}
	c.bodies = append(c.bodies, func() {
		made.SetUnderlying(c.typ(t.Underlying()))
		for m := range t.Methods() {
			made.AddMethod(c.function(m, c.variable(m.Signature().Recv())))
		}
	})
	return made
}

// placeholder returns an underlying type for a foreign one. The encoder needs that of a
// constant, and any other is best an interface, which may be embedded.
func placeholder(t *types.Named) types.Type {
	if basic, ok := t.Underlying().(*types.Basic); ok {
		return basic
	}
	return types.NewInterfaceType(nil, nil)
}

func (c *copier) alias(t *types.Alias) types.Type {
	switch {
	case t.Obj().Pkg() == nil: // any
		return t
	case t.TypeArgs().Len() > 0:
		return c.instance(t.Origin(), t.TypeArgs())
	}
	made := types.NewAlias(c.name(t.Obj()), c.typ(t.Rhs()))
	made.SetTypeParams(c.typeParams(t.TypeParams()))
	return made
}

func (c *copier) instance(origin types.Type, args *types.TypeList) types.Type {
	made, _ := types.Instantiate(nil, c.typ(origin), mapped(args.Types(), c.typ), false) // only validation can fail
	return made
}

func (c *copier) name(obj *types.TypeName) *types.TypeName {
	return types.NewTypeName(obj.Pos(), c.pkg(obj), obj.Name(), nil)
}

func (c *copier) typeParams(list *types.TypeParamList) []*types.TypeParam {
	return mapped(list.TypeParams(), func(p *types.TypeParam) *types.TypeParam { return c.typ(p).(*types.TypeParam) })
}

func (c *copier) function(fn *types.Func, recv *types.Var) *types.Func {
	return types.NewFunc(fn.Pos(), c.pkg(fn), fn.Name(), c.signature(fn.Signature(), recv))
}

func (c *copier) signature(sig *types.Signature, recv *types.Var) *types.Signature {
	var recvParams []*types.TypeParam
	if recv != nil {
		recvParams = c.typeParams(sig.RecvTypeParams())
	}
	tuple := func(t *types.Tuple) *types.Tuple { return types.NewTuple(mapped(t.Variables(), c.variable)...) }
	typeParams := c.typeParams(sig.TypeParams())
	return types.NewSignatureType(recv, recvParams, typeParams, tuple(sig.Params()), tuple(sig.Results()), sig.Variadic())
}

func (c *copier) variable(v *types.Var) *types.Var {
	return types.NewVar(v.Pos(), c.pkg(v), v.Name(), c.typ(v.Type()))
}

func (c *copier) field(v *types.Var) *types.Var {
	return types.NewField(v.Pos(), c.pkg(v), v.Name(), c.typ(v.Type()), v.Embedded())
}

func mapped[From, To any](seq iter.Seq[From], f func(From) To) (all []To) {
	for x := range seq {
		all = append(all, f(x))
	}
	return all
}
