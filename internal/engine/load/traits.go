package load

import (
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// traits are what a declaration may do, as far as the functions, variables and types that it names tell.
// A stream is a type of which [shape.Classifier.Streams] holds, and a holder one of which [shape.Classifier.Carries] does.
type traits uint32

const (
	namesStream  traits = 1 << iota
	namesHolder         // which a stream is too
	passesStream        // to code that may do anything with it
	passesHolder        // likewise
	storesHolder        // in a place that outlives the statement, or in a result
	handsOut            // it may give a holder to another package

	leads // it calls a function that copies
	reads
	writes
	loops // with reads and writes, that may be a copy by hand

	makesRequest // as http.NewRequest does
	takesRequest // it has a parameter of type *http.Request
	sends        // as http.Client.Do does

	takesAny // a parameter of type any, which may be a stream
	storesAny
	returnsAny
	loadsAny // from a field or a package variable

	namesOpenFlag // such as os.O_APPEND
	returnsInt
	waits // it may sleep, block or check a context
	recovers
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

// traitsOfOwn returns what a declaration's own signature says about it.
func (s *scanner) traitsOfOwn(sig *types.Signature) (t traits) {
	set := func(trait traits, holds bool) {
		if holds {
			t |= trait
		}
	}
	params, results := sig.Params(), sig.Results()
	takes := func(name ir.Ref) bool {
		return anyVar(params, func(t types.Type) bool { return shape.Is(t, name) })
	}
	// func (q *Queue[T]) Push(v T) may keep a stream, though no type in its body is one.
	isGeneric := sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
	set(storesHolder, s.Shapes.Carries(results) || isGeneric && s.Shapes.Carries(params))
	set(namesHolder, s.Shapes.Carries(sig) || sig.Recv() != nil && s.Shapes.Carries(sig.Recv().Type()))
	set(passesHolder, shape.TestsRequest(sig) || takes(known.HeaderType)) // either may decide how a reply is sent
	set(takesRequest, takes(known.RequestType))
	set(takesAny, anyVar(params, shape.IsAny))
	set(returnsAny, anyVar(results, shape.IsAny))
	set(returnsInt, results.Len() > 0 && results.At(0).Type() == types.Typ[types.Int])
	return t
}

// anyVar reports whether the type of some parameter or result matches.
func anyVar(vars *types.Tuple, match func(types.Type) bool) bool {
	return slices.ContainsFunc(slices.Collect(vars.Variables()), func(v *types.Var) bool { return match(v.Type()) })
}

// traitsOfType returns the traits of naming a type, or a variable of it. A function value is taken to be called.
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

// traitsOfFunc returns the traits of naming fn, which is taken to be called.
func (s *scanner) traitsOfFunc(fn *types.Func) traits {
	t, passes := s.traitsOfSignature(fn)
	if shape.IsIO(fn) && s.Shapes.Streams(fn.Signature().Recv().Type()) {
		t |= ioTraits[fn.Name()]
	}
	isDeclaredHere := fn.Pkg() == s.Types && !shape.IsAbstract(fn)
	if fn.Pkg() == nil || isDeclaredHere {
		return t // [Select] spreads the marks of such a callee to its callers
	}
	ref := shape.RefOf(fn)
	if s.AsksAboutWaits(fn) && s.MayWait(fn, ref) {
		t |= waits
	}
	if model, _ := known.Lookup(ref.Pkg, ref.Name); model.Model == known.NewRequest {
		t = makesRequest // its parameter for a body makes no stream of a nil
	} else {
		t |= s.traitsOfCall(fn, ref, model.Model, passes)
	}
	givesHolder := passes != 0 || t&(passesHolder|storesAny|leads) != 0
	if givesHolder && s.mayKeep(fn.Pkg()) {
		t |= handsOut
	}
	return t
}

// traitsOfSignature returns the traits that the type of fn gives its caller, and those that it adds if the callee is followed.
func (s *scanner) traitsOfSignature(fn *types.Func) (names, passes traits) {
	sig := fn.Signature()
	switch {
	case s.Shapes.Streams(sig):
		return namesHolder | namesStream, passesStream
	case s.Shapes.Carries(sig):
		return namesHolder, passesHolder
	case sig.Recv() != nil && !shape.IsIO(fn) && s.isHolder(sig.Recv().Type()): // session.Start()
		return 0, passesHolder
	}
	return 0, 0
}

// traitsOfCall returns what a call of another package's function, or of an interface's method, does with its arguments.
func (s *scanner) traitsOfCall(fn *types.Func, ref ir.Ref, model known.Model, passes traits) traits {
	index := s.IndexOf(ref.Pkg)
	mayHaveSummary := s.IsSummarised(ref.Pkg) // as far as an import that is judged by its types tells
	if index != nil {
		mayHaveSummary = ir.Has(index.Built, ref.Name)
	}
	switch {
	case model == known.ReadFull:
		return reads
	case model == known.Send, model == known.RunCommand, shape.Sends(fn):
		return sends // nearly every client of an API does, and it takes a stream to make that a copy
	case model.Copies(), index != nil && ir.Has(index.Leads, ref.Name):
		return leads
	case model == known.Put, model == known.WithValue:
		return storesAny
	case model == known.Use, shape.IsAbstract(fn):
		return passes
	case !mayHaveSummary:
		return 0
	case s.IsNear(ref.Pkg):
		return passes | passesHolder // the user's own function may lead to a copy with no stream in its type
	case anyVar(fn.Signature().Params(), shape.IsAny):
		return passes | storesAny
	}
	return passes
}

// isHolder reports whether t holds a stream, and is none.
func (s *scanner) isHolder(t types.Type) bool { return s.Shapes.Carries(t) && !s.Shapes.Streams(t) }

// mayKeep reports whether a package may have a registry that is followed. The standard library has one: the default mux.
func (s *scanner) mayKeep(pkg *types.Package) bool {
	return !s.Shapes.IsStd(pkg) || pkg.Path() == known.DefaultMuxVariable.Pkg
}
