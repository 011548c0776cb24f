// Package load picks the functions of a package that can affect a copy, and
// builds SSA for those alone. SSA for every function would cost more than all
// the rest of the analysis.
//
// It goes by types and names alone, in two steps. First each declaration is read by itself
// (scan.go), for what it may do with a stream (traits.go). Then those marks spread
// from callees to their callers (select.go). In
//
//	func pump(w io.Writer, r io.Reader) { io.Copy(w, r) }
//	func Send(name string)              { f, _ := os.Open(name); pump(os.Stdout, f) }
//	func main()                         { log.Print(greeting()); Send("big") }
//
// the first step finds that pump leads to a copy, and the second that Send and main do.
// Nothing marks greeting, so it gets no SSA (build.go).
//
// The other files answer questions about the whole package, which package lower asks as it meets them.
package load

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A Package is the input: type-checked syntax, and what is known of its imports.
type Package struct {
	Fset       *token.FileSet
	Files      []*ast.File
	Types      *types.Package
	Info       *types.Info
	Header     ir.Header
	Deps       ir.Program
	Sealed     bool // see [Package.Asks]
	Shapes     *shape.Classifier
	Directives []directive.Placed
}

// A Decl is a function of the package, or the initializer of a variable.
type Decl struct {
	Node ast.Node    // an *ast.FuncDecl or *ast.ValueSpec
	Func *types.Func // nil for a variable
	file *ast.File

	Built    bool // it gets a summary
	Leads    bool // it leads to a copy
	Waits    bool // it may sleep, block or check a context
	Recovers bool // it calls recover
	Detailed bool // a Read, Write, ReadFrom or WriteTo reaches it

	takes    bool // a parameter or result is a stream
	holds    bool // it names something that holds one
	handsOut bool // it, or a function that it names, may give one to another package
}

// A Selection holds the declarations outside test files.
type Selection struct {
	*Package
	Decls  []Decl
	byFunc map[*types.Func]int32 // its index in Decls
	calls  []call                // sorted by callee, once all are known
	faults []*Fault

	http, https bool // it has a constant URL with that scheme
	transports  ir.Transports

	// These take a search of all the files, which waits for the first question.
	switches        map[types.Object]bool // see [Selection.Switch]
	switchesChecked bool
	readFields      map[*types.Var]bool          // see [Selection.IsUnread]
	changes         map[*types.Var]ir.Mutability // see [Selection.Mutability]
	changesKnown    bool                         // no fault has cut that search short
}

// A call is the mention of one declaration in another, by their indexes.
type call struct{ caller, callee int32 }

// Select decides which declarations to build: those that move a value which can
// hold a stream, and their callers. Only types decide that, never a function's length.
func Select(pkg *Package) *Selection {
	s := &Selection{Package: pkg}
	s.collect()
	scan := scanner{Selection: s, seen: map[*types.Func]traits{}}
	for i := range s.Decls {
		if fault := Guard(s.Decls[i].Node.Pos(), func() { scan.decl(int32(i)) }); fault != nil {
			s.faults = append(s.faults, fault)
		}
	}
	s.markDetailed()
	slices.SortFunc(s.calls, func(a, b call) int { return int(a.callee - b.callee) })

	s.spread(func(d *Decl) *bool { return &d.Waits }, always)
	s.spread(func(d *Decl) *bool { return &d.handsOut }, always)
	// This stops at the first caller that names no stream. That one is marked too: it may pass a path, or a network's name.
	s.spread(func(d *Decl) *bool { return &d.Leads }, func(callee *Decl) bool { return callee.holds })
	for i := range s.Decls {
		d := &s.Decls[i]
		isPartOfWrapper := d.Detailed && d.takes
		if d.Leads || isPartOfWrapper || s.isPinned(d) {
			d.Built = true
		}
	}
	s.spread(func(d *Decl) *bool { return &d.Built }, always)
	// These help their callers to be understood, and are no reason to build those.
	for i := range s.Decls {
		if d := &s.Decls[i]; d.Detailed || s.returnsFlags(d) {
			d.Built = true
		}
	}
	return s
}

func always(*Decl) bool { return true }

// isPinned reports whether a //zcvet:require covers some of d.
func (s *Selection) isPinned(d *Decl) bool {
	return slices.ContainsFunc(s.Directives, func(p directive.Placed) bool {
		return p.Kind == directive.Require && d.Node.Pos() < p.To && p.From < d.Node.End()
	})
}

// returnsFlags reports whether a function takes nothing, and only returns constant flags. Those may decide whether a wrapper is put on.
//
//	func isLinux() bool     { return runtime.GOOS == "linux" }
//	func defaults() Options { return Options{Count: true} }
func (s *Selection) returnsFlags(d *Decl) bool {
	fn, ok := d.Node.(*ast.FuncDecl)
	if !ok {
		return false
	}
	takesNothing := fn.Recv == nil && fn.Type.Params.NumFields() == 0
	if !takesNothing || len(fn.Body.List) != 1 {
		return false
	}
	ret, ok := fn.Body.List[0].(*ast.ReturnStmt)
	if !ok || len(ret.Results) != 1 {
		return false
	}
	isFlag := func(e ast.Expr) bool {
		value := s.Info.Types[e].Value
		return value != nil && value.Kind() == constant.Bool
	}
	lit, ok := ret.Results[0].(*ast.CompositeLit)
	if !ok {
		return isFlag(ret.Results[0])
	}
	return slices.ContainsFunc(lit.Elts, func(e ast.Expr) bool {
		pair, ok := e.(*ast.KeyValueExpr)
		return ok && isFlag(pair.Value)
	})
}

// Decl returns the declaration of a function of this package, or nil.
func (s *Selection) Decl(fn *types.Func) *Decl {
	if i, ok := s.byFunc[fn.Origin()]; ok {
		return &s.Decls[i]
	}
	return nil
}

// markDetailed marks the helpers of the methods that a copy calls. A
// deeper one is a codec, and counts as needing any bytes it is given.
func (s *Selection) markDetailed() {
	for range bound.ProbeDepth {
		var next []int32
		for _, c := range s.calls {
			if to := &s.Decls[c.callee]; s.Decls[c.caller].Detailed && !to.Detailed {
				next = append(next, c.callee)
			}
		}
		for _, i := range next {
			s.Decls[i].Detailed = true
		}
	}
	// Whatever its depth, one that takes a stream decides whether the copy stays in user space.
	for _, c := range s.calls {
		if to := &s.Decls[c.callee]; s.Decls[c.caller].Detailed && to.takes {
			to.Built = true
		}
	}
}

// spread passes a mark from callees to their callers, until nothing changes. Only a callee that passes the test passes it on.
func (s *Selection) spread(mark func(*Decl) *bool, passesOn func(callee *Decl) bool) {
	var work []int32
	for i := range s.Decls {
		if *mark(&s.Decls[i]) {
			work = append(work, int32(i))
		}
	}
	for len(work) > 0 {
		callee := work[len(work)-1]
		work = work[:len(work)-1]
		if !passesOn(&s.Decls[callee]) {
			continue
		}
		i, _ := slices.BinarySearchFunc(s.calls, callee, func(c call, callee int32) int { return int(c.callee - callee) })
		for ; i < len(s.calls) && s.calls[i].callee == callee; i++ {
			if caller := &s.Decls[s.calls[i].caller]; !*mark(caller) {
				*mark(caller) = true
				work = append(work, s.calls[i].caller)
			}
		}
	}
}
