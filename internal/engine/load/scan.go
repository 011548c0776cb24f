package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A scanner reads each declaration once, and notes its [traits] and the functions of the package that it names.
// Reading and writing streams is not of interest: passing them on is.
type scanner struct {
	*Selection
	seen map[*types.Func]traits

	// Of the declaration that is being read:
	index    int32
	found    traits
	detached int // the depth in go statements, whose waiting holds up nobody here
}

func (s *scanner) has(all traits) bool { return s.found&all == all }

// decl sets the marks that the i'th declaration has by itself.
func (s *scanner) decl(i int32) {
	d := &s.Decls[i]
	s.index, s.found, s.detached = i, 0, 0
	if d.Func != nil {
		sig := d.Func.Signature()
		s.found = s.traitsOfOwn(sig)
		d.takes = s.Shapes.Streams(sig)
		d.Built = s.Shapes.Streams(sig.Results())
		d.Detailed = isCalledByCopy(d.Func)
	}
	ast.Walk(s, d.Node)

	d.holds, d.handsOut = s.has(namesHolder), s.has(handsOut)
	d.Waits, d.Recovers = s.has(waits), s.has(recovers)
	d.Leads = s.has(leads) || s.has(loops|reads|writes)
	d.Built = d.Built || slices.ContainsFunc(needSummary, s.has)
	movesBytes := s.has(reads) || s.has(writes)
	if d.takes && movesBytes && isIOHelper(d.Func) {
		d.Detailed = true
	}
}

func isCalledByCopy(fn *types.Func) bool {
	if fn.Signature().Recv() == nil {
		return false
	}
	return shape.IsIO(fn) || fn.Name() == "WriteHeader" || known.IsOptIn(fn.Name())
}

// isIOHelper reports whether a Read or Write of another package could leave its work to fn: that takes the bytes, and returns the count.
//
//	func ReadTimeout(c net.Conn, p []byte, d time.Duration) (int, error)
func isIOHelper(fn *types.Func) bool {
	results := fn.Signature().Results()
	returnsCount := results.Len() == 2 && results.At(0).Type() == types.Typ[types.Int] && shape.IsError(results.At(1).Type())
	return fn.Exported() && returnsCount && anyVar(fn.Signature().Params(), shape.IsBytes)
}

// Visit implements ast.Visitor.
func (s *scanner) Visit(n ast.Node) ast.Visitor {
	s.noteTransports(n)
	switch n := n.(type) {
	case *ast.Ident:
		s.mention(s.Info.Uses[n])
		return nil
	case *ast.BasicLit, *ast.CommentGroup:
		return nil
	case *ast.AssignStmt:
		s.assignment(n)
	case *ast.SendStmt:
		s.store(s.Info.TypeOf(n.Chan))
	case *ast.CompositeLit:
		s.literal(n)
	case *ast.CallExpr:
		s.call(n)
	case *ast.TypeAssertExpr:
		if t := s.Info.TypeOf(n.X); t != nil && s.Shapes.Streams(t) {
			s.found |= passesStream // its answer may choose between copies
		}
	case *ast.ForStmt:
		s.found |= loops
	case *ast.GoStmt:
		s.detached++
		ast.Walk(s, n.Call)
		s.detached--
		return nil
	case *ast.UnaryExpr:
		if n.Op == token.ARROW && s.detached == 0 {
			s.found |= waits
		}
	}
	return s
}

// assignment notes the stores of a statement. A local variable is no place that other code can see.
func (s *scanner) assignment(n *ast.AssignStmt) {
	for i, lhs := range n.Lhs {
		if id, ok := lhs.(*ast.Ident); ok {
			obj := s.Info.Uses[id]
			if n.Tok == token.ASSIGN && obj != nil && obj.Parent() == s.Types.Scope() {
				s.store(obj.Type())
			}
			continue
		}
		s.store(s.Info.TypeOf(lhs))
		s.store(s.Info.TypeOf(n.Rhs[min(i, len(n.Rhs)-1)]))
		if field, ok := lhs.(*ast.SelectorExpr); ok && known.FollowedField(field.Sel.Name) {
			s.found |= storesHolder
		}
	}
}

// call notes what the name of a callee does not tell.
func (s *scanner) call(n *ast.CallExpr) {
	if slices.ContainsFunc(n.Args, s.isPlaceForStreams) {
		s.found |= passesStream // even the standard library may put another one there, as slices.Reverse(readers) does
	}
	switch ast.Unparen(n.Fun).(type) {
	case *ast.IndexExpr, *ast.CallExpr, *ast.TypeAssertExpr, *ast.StarExpr: // handlers[name](conn)
		if t := s.Info.TypeOf(n.Fun); t != nil {
			s.found |= s.traitsOfType(t)
		}
	}
}

// literal notes the elements of a composite literal as stores, if it can hold a stream or the function may have been given one.
func (s *scanner) literal(n *ast.CompositeLit) {
	t := s.Info.TypeOf(n)
	if t == nil || len(n.Elts) == 0 {
		return
	}
	if !s.Shapes.Carries(t) && !s.has(takesAny) {
		return
	}
	for _, elt := range n.Elts {
		if pair, ok := elt.(*ast.KeyValueExpr); ok {
			elt = pair.Value
		}
		s.store(s.Info.TypeOf(elt))
	}
}

// isPlaceForStreams reports whether e is a container of streams, or the address of a variable that holds one.
func (s *scanner) isPlaceForStreams(e ast.Expr) bool {
	tv := s.Info.Types[e]
	if !tv.IsValue() {
		return false
	}
	place, ok := tv.Type.Underlying().(interface{ Elem() types.Type })
	return ok && types.IsInterface(place.Elem()) && s.Shapes.Streams(place.Elem())
}

// store notes that a value of type t, which may be nil, is put where other code can see it.
func (s *scanner) store(t types.Type) {
	switch {
	case t == nil:
	case shape.IsAny(t):
		s.found |= storesAny
	case s.Shapes.Carries(t):
		s.found |= storesHolder
	}
}

// mention notes a use of obj, which is nil where a name is declared.
func (s *scanner) mention(obj types.Object) {
	switch obj := obj.(type) {
	case *types.Func:
		s.function(obj.Origin())
	case *types.Builtin:
		if obj.Name() == "recover" {
			s.found |= recovers
		}
	case *types.Const:
		if known.IsOpenFlag(obj.Name()) {
			s.found |= namesOpenFlag
		}
	case *types.Var, *types.TypeName:
		if _, basic := obj.Type().(*types.Basic); basic {
			return
		}
		if shape.Is(obj.Type(), known.ProtocolsType) {
			s.found |= passesHolder // it may take HTTP/1 from a client or a server
		}
		s.found |= s.traitsOfType(obj.Type())
		if v, ok := obj.(*types.Var); ok {
			s.variable(v)
		}
	}
}

// function notes the mention of fn, which counts as a call.
func (s *scanner) function(fn *types.Func) {
	t, ok := s.seen[fn]
	if !ok {
		t = s.traitsOfFunc(fn)
		s.seen[fn] = t
	}
	if s.detached > 0 {
		t &^= waits
	}
	s.found |= t
	if fn.Pkg() != s.Types {
		return
	}
	if callee, ok := s.byFunc[fn]; ok {
		c := call{s.index, callee}
		isRepeat := len(s.calls) > 0 && s.calls[len(s.calls)-1] == c
		if !isRepeat {
			s.calls = append(s.calls, c)
		}
	}
}

// variable notes the mention of a place where a stream may be left for other code.
func (s *scanner) variable(v *types.Var) {
	outlivesCall := v.IsField() || v.Parent() == s.Types.Scope()
	if s.has(returnsAny) && outlivesCall && keepsAny(v.Type()) {
		s.found |= loadsAny
	}
	isImported := v.Kind() == types.PackageVar && v.Pkg() != s.Types && s.mayKeep(v.Pkg())
	if isImported && (s.Shapes.Carries(v.Type()) || keepsAny(v.Type())) { // lib.Handlers["tcp"] = serve
		s.found |= handsOut
	}
}

// keepsAny reports whether a variable of type t is a place for values of any type.
func keepsAny(t types.Type) bool {
	if named := shape.Named(t); named != nil && named.Obj().Pkg() != nil {
		if known.Holds(named.Obj().Pkg().Path(), named.Obj().Name()) { // such as a sync.Map
			return true
		}
	}
	container, ok := t.Underlying().(*types.Map)
	return shape.IsAny(t) || ok && shape.IsAny(container.Elem())
}
