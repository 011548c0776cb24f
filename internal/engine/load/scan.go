package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A scanner reads each declaration once, and notes what it does with streams.
// Reading and writing them is not of interest: passing them on is.
type scanner struct {
	*Selection
	seen  map[*types.Func]traits
	index int32
	found traits
	// detached is the depth in go statements, whose waiting holds up nobody here.
	detached int
}

// traits are what naming a function, variable or type says about a declaration.
type traits uint32

const (
	namesStream  traits = 1 << iota
	namesHolder         // something that holds or hands out a stream
	passesStream        // to code that may do anything with it
	passesHolder
	storesHolder
	leads
	waits
	reads
	writes
	loops
	makesRequest
	takesRequest
	sends
	takesAny // a parameter of type any, which may be a stream
	storesAny
	returnsAny
	loadsAny
	namesOpenFlag
	recovers
	returnsInt
	handsOut // it may give another package a stream, or something that holds one
)

var ioTraits = map[string]traits{"ReadFrom": leads, "WriteTo": leads, "Read": reads, "ReadAt": reads, "Write": writes, "WriteAt": writes}

func (s *scanner) decl(i int32) {
	d := &s.Decls[i]
	s.index, s.found, s.detached = i, 0, 0
	if d.Func != nil {
		sig := d.Func.Signature()
		generic := sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
		if s.Shapes.Carries(sig.Results()) || generic && s.Shapes.Carries(sig.Params()) {
			s.found |= storesHolder
		}
		d.takes = s.Shapes.Streams(sig)
		if s.Shapes.Carries(sig) || sig.Recv() != nil && s.Shapes.Carries(sig.Recv().Type()) {
			s.found |= namesHolder
		}
		if hasAny(sig.Params()) {
			s.found |= takesAny
		}
		if sig.Results().Len() > 0 && sig.Results().At(0).Type() == types.Typ[types.Int] {
			s.found |= returnsInt
		}
		if hasAny(sig.Results()) {
			s.found |= returnsAny
		}
		d.Detailed = shape.IsIO(d.Func) || sig.Recv() != nil && (d.Func.Name() == "WriteHeader" || known.IsOptIn(d.Func.Name()))
		d.Built = s.Shapes.Streams(sig.Results())
		if shape.TestsRequest(sig) {
			s.found |= passesHolder
		}
		for i := range sig.Params().Len() {
			if shape.Is(sig.Params().At(i).Type(), known.HeaderType) {
				s.found |= passesHolder
			} else if shape.Is(sig.Params().At(i).Type(), known.RequestType) {
				s.found |= takesRequest
			}
		}
	}
	ast.Walk(s, d.Node)

	has := func(t traits) bool { return s.found&t == t }
	d.holds, d.handsOut = has(namesHolder), has(handsOut)
	d.Waits, d.Recovers = has(waits), has(recovers)
	d.Built = d.Built || has(namesOpenFlag|returnsInt) // it says whether a file has O_APPEND
	d.Detailed = d.Detailed || d.takes && s.found&(reads|writes) != 0 && isIOHelper(d.Func)
	d.Leads = has(leads) || has(loops|reads|writes)
	d.Built = d.Built || has(makesRequest|namesStream) || has(sends|namesStream) || has(sends|takesRequest) || has(takesAny|storesAny) || has(namesStream|storesAny) || has(returnsAny|loadsAny) ||
		s.found&(passesStream|storesHolder|passesHolder) != 0
}

// isIOHelper reports whether a Read or Write of another package could leave its work to fn: that takes the bytes, and returns the count.
func isIOHelper(fn *types.Func) bool {
	params, results := fn.Signature().Params(), fn.Signature().Results()
	takesBytes := slices.ContainsFunc(slices.Collect(params.Variables()), func(v *types.Var) bool { return shape.IsBytes(v.Type()) })
	returnsCount := results.Len() == 2 && results.At(0).Type() == types.Typ[types.Int] && shape.IsError(results.At(1).Type())
	return fn.Exported() && takesBytes && returnsCount
}

func hasAny(vars *types.Tuple) bool {
	for v := range vars.Variables() {
		if shape.IsAny(v.Type()) {
			return true
		}
	}
	return false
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
		for i, lhs := range n.Lhs {
			if id, ok := lhs.(*ast.Ident); !ok {
				s.store(s.Info.TypeOf(lhs))
				s.store(s.Info.TypeOf(n.Rhs[min(i, len(n.Rhs)-1)]))
				if field, ok := lhs.(*ast.SelectorExpr); ok && known.FollowedField(field.Sel.Name) {
					s.found |= storesHolder
				}
			} else if obj := s.Info.Uses[id]; n.Tok == token.ASSIGN && obj != nil && obj.Parent() == s.Types.Scope() {
				s.store(obj.Type())
			}
		}
	case *ast.SendStmt:
		s.store(s.Info.TypeOf(n.Chan))
	case *ast.CompositeLit:
		if t := s.Info.TypeOf(n); t != nil && len(n.Elts) > 0 && (s.Shapes.Carries(t) || s.found&takesAny != 0) {
			for _, elt := range n.Elts {
				if pair, ok := elt.(*ast.KeyValueExpr); ok {
					elt = pair.Value
				}
				s.store(s.Info.TypeOf(elt))
			}
		}
	case *ast.CallExpr:
		if slices.ContainsFunc(n.Args, s.isPlaceForStreams) {
			s.found |= passesStream // even the standard library may put another one there
		}
		switch ast.Unparen(n.Fun).(type) {
		case *ast.IndexExpr, *ast.CallExpr, *ast.TypeAssertExpr, *ast.StarExpr: // a function that no name stands for
			if t := s.Info.TypeOf(n.Fun); t != nil {
				s.found |= s.traitsOfType(t)
			}
		}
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

// isPlaceForStreams reports whether e is a container of streams, or the address of a variable that holds one.
func (s *scanner) isPlaceForStreams(e ast.Expr) bool {
	tv := s.Info.Types[e]
	if !tv.IsValue() {
		return false
	}
	place, ok := tv.Type.Underlying().(interface{ Elem() types.Type })
	return ok && types.IsInterface(place.Elem()) && s.Shapes.Streams(place.Elem())
}

func (s *scanner) store(t types.Type) {
	switch {
	case t == nil:
	case shape.IsAny(t):
		s.found |= storesAny
	case s.Shapes.Carries(t):
		s.found |= storesHolder
	}
}

func (s *scanner) mention(obj types.Object) {
	switch o := obj.(type) {
	case *types.Func:
		obj = o.Origin()
	case *types.Builtin:
		if o.Name() == "recover" {
			s.found |= recovers
		}
		return
	case *types.Const:
		if known.IsOpenFlag(o.Name()) {
			s.found |= namesOpenFlag
		}
		return
	case *types.Var, *types.TypeName:
		if shape.Is(obj.Type(), known.ProtocolsType) {
			s.found |= passesHolder // it may take HTTP/1 from a client or a server
		}
		if _, basic := obj.Type().(*types.Basic); basic {
			return
		}
		if v, ok := obj.(*types.Var); ok && s.found&returnsAny != 0 && (v.IsField() || v.Parent() == s.Types.Scope()) && keepsAny(v.Type()) {
			s.found |= loadsAny
		}
		s.found |= s.traitsOfType(obj.Type())
		if v, ok := obj.(*types.Var); ok && v.Kind() == types.PackageVar && v.Pkg() != s.Types && s.mayKeep(v.Pkg()) && (s.Shapes.Carries(v.Type()) || keepsAny(v.Type())) {
			s.found |= handsOut
		}
		return
	default:
		return
	}
	fn := obj.(*types.Func)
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
		if c := (call{s.index, callee}); len(s.calls) == 0 || s.calls[len(s.calls)-1] != c {
			s.calls = append(s.calls, c)
		}
	}
}

// keepsAny reports whether a variable of type t is a place for values of any type.
func keepsAny(t types.Type) bool {
	if named := shape.Named(t); named != nil && named.Obj().Pkg() != nil && known.Holds(named.Obj().Pkg().Path(), named.Obj().Name()) {
		return true
	}
	container, ok := t.Underlying().(*types.Map)
	return shape.IsAny(t) || ok && shape.IsAny(container.Elem())
}

func (s *scanner) traitsOfType(t types.Type) traits {
	if !s.Shapes.Carries(t) {
		return 0
	}
	_, callable := t.Underlying().(*types.Signature)
	switch streams := s.Shapes.Streams(t); {
	case streams && (callable || s.Shapes.IsWriter(t)): // any function may set a reply's length
		return namesHolder | namesStream | passesStream
	case streams:
		return namesHolder | namesStream
	case callable:
		return namesHolder | passesHolder
	}
	return namesHolder
}

func (s *scanner) traitsOfFunc(fn *types.Func) (t traits) {
	sig := fn.Signature()
	passes := traits(0) // what it means if the callee is followed
	switch {
	case s.Shapes.Streams(sig):
		t, passes = namesHolder|namesStream, passesStream
	case s.Shapes.Carries(sig):
		t, passes = namesHolder, passesHolder
	case sig.Recv() != nil && !shape.IsIO(fn) && s.Shapes.Carries(sig.Recv().Type()) && !s.Shapes.Streams(sig.Recv().Type()):
		passes = passesHolder
	}
	if shape.IsIO(fn) && s.Shapes.Streams(sig.Recv().Type()) {
		t |= ioTraits[fn.Name()]
	}
	if fn.Pkg() == nil || fn.Pkg() == s.Types && !shape.IsAbstract(fn) {
		return t
	}
	ref := shape.RefOf(fn)
	if s.AsksAboutWaits(fn) && s.MayWait(fn, ref) {
		t |= waits
	}
	model, _ := known.Lookup(ref.Pkg, ref.Name)
	index := s.IndexOf(ref.Pkg)
	switch {
	case model.Model == known.ReadFull:
		t |= reads
	case model.Model == known.Send || model.Model == known.RunCommand || shape.Sends(fn):
		// Nearly every client of an API sends a request. It takes a stream to make that a copy.
		t |= sends
	case model.Model == known.NewRequest:
		t = makesRequest
	case model.Model.Copies() || index != nil && ir.Has(index.Leads, ref.Name):
		t |= leads
	case model.Model == known.Put || model.Model == known.WithValue:
		t |= storesAny
	case model.Model == known.Use || shape.IsAbstract(fn):
		t |= passes
	case index != nil && ir.Has(index.Built, ref.Name) || index == nil && s.IsSummarised(ref.Pkg):
		if t |= passes; s.IsNear(ref.Pkg) {
			t |= passesHolder
		} else if hasAny(sig.Params()) {
			t |= storesAny
		}
	}
	if s.mayKeep(fn.Pkg()) && (passes != 0 || t&(passesHolder|storesAny|leads) != 0) {
		t |= handsOut
	}
	return t
}

// mayKeep reports whether a package may have a registry that is followed. The standard library has one: the default mux.
func (s *scanner) mayKeep(pkg *types.Package) bool {
	return !s.Shapes.IsStd(pkg) || pkg.Path() == known.DefaultMuxVariable.Pkg
}

// AsksAboutWaits reports whether to call MayWait for fn. An import that is judged
// by its types is asked only about a function whose name suggests a wait.
func (s *Selection) AsksAboutWaits(fn *types.Func) bool {
	needsIndex := fn.Pkg() != s.Types && !s.Shapes.IsStd(fn.Pkg()) && !shape.IsAbstract(fn)
	return !needsIndex || s.Asks(fn.Pkg().Path()) || known.SoundsLikeWaiting(fn.Name())
}

// MayWait reports whether calling fn, whose name is ref, may sleep, block or check a context.
func (s *Selection) MayWait(fn *types.Func, ref ir.Ref) bool {
	if d := s.Decl(fn); d != nil {
		return d.Waits
	}
	if s.Shapes.IsStd(fn.Pkg()) || shape.IsAbstract(fn) {
		return known.Waits(ref.Pkg, ref.Name)
	}
	index := s.Deps.Index(ref.Pkg)
	return index != nil && ir.Has(index.Waits, ref.Name)
}
