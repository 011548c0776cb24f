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

// needSummary lists the sets of traits with which a declaration can change what reaches a copy.
var needSummary = []traits{
	passesStream,               // lib.Serve(conn)
	passesHolder,               // lib.Start(session)
	storesHolder,               // s.conn = conn, or return s
	makesRequest | namesStream, // http.NewRequest(method, url, f)
	sends | namesStream,        // req.Body = f; client.Do(req)
	sends | takesRequest,       // func send(req *http.Request) { client.Do(req) }
	namesStream | storesAny,    // registry.Store(name, conn)
	takesAny | storesAny,       // func put(v any) { box.v = v }
	returnsAny | loadsAny,      // func get() any { return box.v }
	namesOpenFlag | returnsInt, // func mode() int { return os.O_APPEND }
}

func (s *scanner) has(all traits) bool { return s.found&all == all }

func (s *scanner) decl(i int32) {
	d := &s.Decls[i]
	s.index, s.found, s.detached = i, 0, 0
	if d.Func != nil {
		sig := d.Func.Signature()
		s.found = s.traitsOfOwn(sig)
		d.takes, d.Built, d.Detailed = s.Shapes.Streams(sig), s.Shapes.Streams(sig.Results()), isCalledByCopy(d.Func)
	}
	ast.Walk(s, d.Node)

	d.holds, d.handsOut = s.has(namesHolder), s.has(handsOut)
	d.Waits, d.Recovers = s.has(waits), s.has(recovers)
	d.Leads = s.has(leads) || s.has(loops|reads|writes)
	d.Built = d.Built || slices.ContainsFunc(needSummary, s.has)
	if movesBytes := s.has(reads) || s.has(writes); d.takes && movesBytes && isIOHelper(d.Func) {
		d.Detailed = true
	}
}

// traitsOfOwn returns what a declaration's own signature says about it.
func (s *scanner) traitsOfOwn(sig *types.Signature) (t traits) {
	set := func(trait traits, holds bool) {
		if holds {
			t |= trait
		}
	}
	params, results := sig.Params(), sig.Results()
	takes := func(name ir.Ref) bool {
		return slices.ContainsFunc(slices.Collect(params.Variables()), func(v *types.Var) bool { return shape.Is(v.Type(), name) })
	}
	isGeneric := sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
	set(storesHolder, s.Shapes.Carries(results) || isGeneric && s.Shapes.Carries(params))
	set(namesHolder, s.Shapes.Carries(sig) || sig.Recv() != nil && s.Shapes.Carries(sig.Recv().Type()))
	set(passesHolder, shape.TestsRequest(sig) || takes(known.HeaderType)) // either may decide how a reply is sent
	set(takesRequest, takes(known.RequestType))
	set(takesAny, hasAny(params))
	set(returnsAny, hasAny(results))
	set(returnsInt, results.Len() > 0 && results.At(0).Type() == types.Typ[types.Int])
	return t
}

func isCalledByCopy(fn *types.Func) bool {
	if fn.Signature().Recv() == nil {
		return false
	}
	return shape.IsIO(fn) || fn.Name() == "WriteHeader" || known.IsOptIn(fn.Name())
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
		s.literal(n)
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
		s.found |= s.traitsOfType(obj.Type())
		if v, ok := obj.(*types.Var); ok {
			s.variable(v)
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
	case sig.Recv() != nil && !shape.IsIO(fn) && s.isHolder(sig.Recv().Type()): // session.Start()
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
	mayHaveSummary := s.IsSummarised(ref.Pkg) // as far as an import that is judged by its types tells
	if index != nil {
		mayHaveSummary = ir.Has(index.Built, ref.Name)
	}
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
	case mayHaveSummary:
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

// isHolder reports whether t holds a stream, and is none.
func (s *scanner) isHolder(t types.Type) bool { return s.Shapes.Carries(t) && !s.Shapes.Streams(t) }

// mayKeep reports whether a package may have a registry that is followed. The standard library has one: the default mux.
func (s *scanner) mayKeep(pkg *types.Package) bool {
	return !s.Shapes.IsStd(pkg) || pkg.Path() == known.DefaultMuxVariable.Pkg
}
