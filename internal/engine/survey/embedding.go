package survey

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/remedy"
)

// mayGain holds a new method against the members that a type has, and the types that would inherit it.
func (x *Program) mayGain(name *types.TypeName, slot remedy.Slot) (risks remedy.Risk, _ *remedy.Refusal) {
	p, gained := x.pkgOf(name), slot.Name()
	if p.outsiders().declares[name.Name()+"."+gained] || hasMember(name.Type(), gained) && !x.mayShadow(name, gained) {
		return 0, remedy.HasMethod.Of(name.Name() + "." + gained)
	}
	if slices.ContainsFunc(x.uses[name], func(use cursor) bool {
		decl, ok := topOf(use).Node().(*ast.FuncDecl)
		return ok && decl.Name.Name == gained
	}) {
		return 0, remedy.Recursion.Refuse()
	}
	tested := map[string]string{"WriteTo": "WriterTo", "ReadFrom": "ReaderFrom", "SyscallConn": "syscall"}[gained]
	if p.outsiders().mention(name.Name(), tested) || hasMember(name.Type(), gained) && x.isAsserted(p, gained) {
		risks |= remedy.Asserted
	}

	skipped := []string{slot.Side.Basic()}
	if slot.Descriptor {
		skipped = []string{"Read", "Write"}
	}
	for _, t := range append([]types.Type{name.Type()}, x.embedders[name]...) {
		outer := namedOf(t)
		if outer != nil && outer.Obj() != name {
			if fn, fields := promotion(t, gained); fn != nil && len(fields) == 0 {
				continue // it keeps its own
			}
		}
		if x.wouldPass(p, t, gained) {
			risks |= remedy.Asserted
		}
		if outer == nil || x.pkgOf(outer.Obj()).local[outer.Obj().Name()] || x.isEmbeddedOutOfSight(outer.Obj()) {
			risks |= remedy.Embedded
		}
		if outer != nil && outer.Obj() == name {
			continue
		}
		// It must get its Read or Write from this type, and lose no other method to the new one.
		if hasMember(t, gained) && !hasMember(name.Type(), gained) || slices.ContainsFunc(skipped, func(basic string) bool {
			fn, fields := promotion(t, basic)
			through := slices.ContainsFunc(fields, func(f *types.Var) bool { return namedOf(f.Type()) != nil && namedOf(f.Type()).Obj() == name })
			return fn != nil && !through || outer != nil && x.pkgOf(outer.Obj()).outsiders().declares[outer.Obj().Name()+"."+basic]
		}) {
			subject := "an unnamed struct"
			if outer != nil {
				subject = outer.Obj().Name()
			}
			return 0, remedy.Inherited.Of(subject)
		}
	}
	return risks, nil
}

// hasMember reports whether t has a field or method of this name at any depth, even an ambiguous one.
func hasMember(t types.Type, name string) bool {
	obj, path, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return obj != nil || path != nil
}

// mayShadow reports whether a type's method is only a promoted one of another signature, such as
// the WriteTo for packets of a *net.UnixConn, which nothing calls on it or needs for an interface.
func (x *Program) mayShadow(name *types.TypeName, method string) bool {
	fn, fields := promotion(name.Type(), method)
	if len(fields) == 0 || fn.Signature().Params().Len() < 2 && fn.Signature().Results().Len() == 2 {
		return false
	}
	values := x.valuesOf(name)
	for _, h := range values.hops {
		c, ok := h.at.(cursor)
		if !ok {
			continue
		}
		as := x.takenAs(c)
		if sel, ok := c.Node().(*ast.SelectorExpr); ok && sel.Sel.Name == method || as != nil && types.IsInterface(as) && hasMethod(as, method) {
			return false
		}
	}
	return true
}

// isAsserted reports whether some assertion looks for a method of this name.
func (x *Program) isAsserted(from *pkg, method string) bool {
	return slices.ContainsFunc(x.assertions, func(c cursor) bool {
		return x.together(from, x.pkgAt(c)) && slices.ContainsFunc(targets(c), func(e ast.Expr) bool { return hasMethod(x.info.TypeOf(e), method) })
	})
}

// isEmbeddedOutOfSight reports whether a test, another build or another module may embed a type.
func (x *Program) isEmbeddedOutOfSight(name *types.TypeName) bool {
	if !x.isClosed(name) {
		return true
	}
	for _, p := range x.pkgs {
		if (p.Package == name.Pkg() || name.Exported()) && p.outsiders().embeds[name.Name()] {
			return true
		}
	}
	return slices.ContainsFunc(x.uses[name], func(use cursor) bool {
		for spec := range use.Enclosing((*ast.TypeSpec)(nil)) {
			spec := spec.Node().(*ast.TypeSpec)
			alias, _ := x.info.Defs[spec.Name].(*types.TypeName)
			return spec.Assign.IsValid() && typeName(spec.Type) == name.Name() && alias != name && x.isEmbeddedOutOfSight(alias)
		}
		return false
	})
}
