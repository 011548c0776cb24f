package survey

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// A method that forwards a whole copy picks its inner stream once, sets its flags
// once, and adds to its counters at the end. That is safe if the wrapper's state is
// reached only by its own Read or Write, and by its maker while no copy is under way.

// A confinement proves that for one type.
type confinement struct {
	*body
	values *trail          // of the wrappers
	makers map[cursor]bool // the functions that make one, or get a new one as a result
	asked  map[cursor]bool
}

// valuesOf returns the trail of all the values of a type, and of the types that embed it.
func (x *Program) valuesOf(name *types.TypeName) *trail {
	return memo(x, name, func() *trail {
		t := x.newTrail(x.pkgOf(name), true)
		t.concrete = true
		for _, c := range x.madeAt(name) {
			if id, ok := c.Node().(*ast.Ident); !ok {
				t.add(c, only)
			} else if v := x.info.Defs[id].(*types.Var); isGlobal(v) {
				t.detached = append(t.detached, c)
			} else {
				t.addVar(v, span{})
			}
		}
		for fn := range name.Type().(*types.Named).Methods() {
			t.addVar(fn.Signature().Recv(), span{})
		}
		return t.run()
	})
}

func (x *Program) madeAt(name *types.TypeName) []cursor {
	all := x.literals[name]
	for _, outer := range x.embedders[name] {
		if named := namedOf(outer); named != nil {
			all = slices.Concat(all, x.literals[named.Obj()])
		}
	}
	return all
}

// isConfined reports whether nothing can tell that a type's Read or Write is not called for each buffer.
func (b *body) isConfined(name *types.TypeName) bool {
	s := &confinement{b, b.valuesOf(name), map[cursor]bool{}, map[cursor]bool{}}
	for _, c := range b.madeAt(name) {
		fn, _ := home(c)
		s.addMaker(fn)
	}
	if b.shared || len(b.counters) > 0 && b.synchronized && !s.staysInSight(name) {
		return false
	}
	for _, field := range b.innerPath {
		if !s.allQuiet(field, isChanged) {
			return false
		}
	}
	for _, flag := range b.flags {
		if !s.allQuiet(flag, s.mayClear) {
			return false
		}
	}
	for _, counter := range b.counters {
		if !s.allQuiet(counter, func(cursor) bool { return true }) || isPointer(counter.Type()) && !s.pointsToLocals(counter) {
			return false
		}
	}
	return len(b.counters) == 0 || !s.isReadWhole()
}

// isReadWhole reports whether the counters may be read without being named: under their lock, with their struct, or by reflection.
func (s *confinement) isReadWhole() bool {
	return slices.ContainsFunc(slices.Concat(s.locks, s.parts), func(part types.Object) bool {
		v, ok := part.(*types.Var)
		return !ok || !v.IsField() || !s.allQuiet(part, func(use cursor) bool { return !s.isOwn(use, "Read", "Write", "WriteHeader") })
	}) || slices.ContainsFunc(s.values.ends, func(c cursor) bool {
		as := s.takenAs(c)
		if as == nil {
			return false
		}
		methods, ok := as.Underlying().(*types.Interface)
		return ok && methods.Empty() && !types.IsInterface(s.typeAt(c)) && !s.isQuiet(c)
	})
}

// addMaker adds a function, and its callers if it returns a wrapper.
func (s *confinement) addMaker(fn cursor) {
	decl, ok := fn.Node().(*ast.FuncDecl)
	if s.makers[fn] {
		return
	}
	if s.makers[fn] = true; !ok {
		return
	}
	for ret := range fn.Preorder((*ast.ReturnStmt)(nil)) {
		if first, ok := ret.FirstChild(); ok && s.values.has(first) {
			for _, use := range s.uses[s.info.Defs[decl.Name]] {
				caller, _ := home(use)
				s.addMaker(caller)
			}
		}
	}
}

// staysInSight reports whether counters that are made to be read at any time are out of reach of other code.
func (s *confinement) staysInSight(name *types.TypeName) bool {
	if !s.isClosed(name) {
		return false
	}
	// A handler must be done with its ResponseWriter when it returns.
	return hasMethod(types.NewPointer(name.Type()), "WriteHeader") || !slices.ContainsFunc(s.values.ends, func(c cursor) bool {
		_, fn := s.asCall(c.Parent().Node())
		return kindOf(c) == edge.CallExpr_Args && !isLogger(fn) && (fn == nil || fn.Pkg() == nil || !slices.Contains([]string{"io", "bufio", "os", "sync"}, fn.Pkg().Path()))
	})
}

// allQuiet reports whether the uses of some state that matter are all in the Read or Write, or at a time with no copy.
func (s *confinement) allQuiet(state types.Object, matters func(cursor) bool) bool {
	return !slices.ContainsFunc(s.uses[state], func(use cursor) bool {
		fn, _ := home(use)
		_, declared := fn.Node().(*ast.FuncDecl)
		isOwn := declared && slices.ContainsFunc(s.counted, func(own span) bool { return own.Holds(use.Node().Pos()) })
		if kindOf(use) == edge.KeyValueExpr_Key || isOwn || !matters(whole(use)) {
			return false
		}
		if isAddressed(whole(use)) && !strings.HasPrefix(s.callee(whole(use).Parent().Parent().Node()), "sync/atomic.") {
			return true
		}
		return isGlobal(state) || kindOf(whole(use).Parent()) == edge.CallExpr_Args && kindOf(whole(use)) == edge.SelectorExpr_X || !s.isQuiet(whole(use))
	})
}

func isChanged(c cursor) bool { return isWritten(c) || isAddressed(c) }

// mayClear reports whether a use of a flag may change it. A status that WriteHeader records is no sign of life.
func (s *confinement) mayClear(c cursor) bool {
	if sel, ok := c.Parent().Node().(*ast.SelectorExpr); ok {
		return isStd(s.object(sel), "sync/atomic", "Store", "Swap", "CompareAndSwap", "Add", "And", "Or") && !s.isOwn(c, "WriteHeader")
	}
	if assign, ok := c.Parent().Node().(*ast.AssignStmt); ok && assign.Tok == token.ASSIGN && len(assign.Lhs) == 1 && isWritten(c) &&
		s.guarded[s.object(assign.Lhs[0])] && s.isSet(assign.Rhs[0]) {
		return false
	}
	return isChanged(c) && !s.isOwn(c, "WriteHeader")
}

// isOwn reports whether c is in one of some methods of the wrapper.
func (s *confinement) isOwn(c cursor, methods ...string) bool {
	decl, ok := funcOf(c).Node().(*ast.FuncDecl)
	return ok && s.decl != nil && slices.ContainsFunc(methods, func(name string) bool {
		return funcName(decl) == typeName(s.decl.Recv.List[0].Type)+"."+name
	})
}

// isQuiet reports whether c is evaluated only by a wrapper's maker, or on its behalf, while no copy is under way.
func (s *confinement) isQuiet(c cursor) bool {
	fn, _ := home(c)
	decl, declared := fn.Node().(*ast.FuncDecl)
	switch {
	case kindOf(c) == edge.GoStmt_Call, declared && decl.Recv != nil && (decl.Name.Name == "Read" || decl.Name.Name == "Write"):
		return false
	case s.makers[fn]:
		return s.values.isSettled(c)
	case !declared:
		return false
	case s.asked[fn]:
		return true // if it is not, the first to ask will say so
	}
	s.asked[fn] = true
	obj := s.info.Defs[decl.Name].(*types.Func)
	if s.synchronized && obj.Exported() && (decl.Recv != nil && s.mayServeInterface(obj) || decl.Recv == nil && !s.isClosed(obj)) {
		return false
	}
	if len(s.callers(obj)) == 0 && (s.synchronized || s.latches) {
		return false // it is there to be called from somewhere
	}
	return !slices.ContainsFunc(s.callers(obj), func(use cursor) bool {
		use = whole(use)
		if isAbstract(s.object(use.Node().(ast.Expr))) && !s.synchronized && !s.latches && !s.values.has(use) {
			return false // it is another type's method, or the program has a race
		}
		return kindOf(use) != edge.CallExpr_Fun || !s.isQuiet(use.Parent())
	})
}

// mayServeInterface reports whether code out of sight may call a method through an interface.
func (s *confinement) mayServeInterface(method *types.Func) bool {
	return slices.ContainsFunc(append(slices.Clip(s.pkg.Imports()), s.pkg.Package), func(pkg *types.Package) bool {
		return slices.ContainsFunc(pkg.Scope().Names(), func(name string) bool {
			obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
			return ok && obj.Exported() && types.IsInterface(obj.Type()) && hasMethod(obj.Type(), method.Name())
		})
	})
}

// pointsToLocals reports whether a pointer field only ever gets the address of a maker's variable that is quiet too.
func (s *confinement) pointsToLocals(field types.Object) bool {
	if slices.ContainsFunc(s.uses[field], func(use cursor) bool { return isWritten(whole(use)) }) {
		return false
	}
	for fn := range s.makers {
		for c := range fn.Preorder() {
			e, ok := c.Node().(ast.Expr)
			if !ok || s.storedIn(c) != field {
				continue
			}
			address, ok := e.(*ast.UnaryExpr)
			if !ok || address.Op != token.AND || s.localVar(address.X) == nil || funcOf(s.defs[s.localVar(address.X)]) != funcOf(c) {
				return false
			}
			if !s.allQuiet(s.localVar(address.X), func(use cursor) bool { return s.storedIn(use.Parent()) != field }) {
				return false
			}
		}
	}
	return true
}
