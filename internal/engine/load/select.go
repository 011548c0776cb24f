// Package load picks the functions of a package that can affect a copy, and
// builds SSA for those alone. SSA for every function would cost more than all
// the rest of the analysis.
package load

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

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
	Decls           []Decl
	switches        map[types.Object]bool // the unexported Boolean variables that nothing sets, and their values
	switchesChecked bool
	readFields      map[*types.Var]bool          // nil until IsUnread needs it
	changes         map[*types.Var]ir.Mutability // nil until Mutability needs it
	changesKnown    bool                         // no fault has cut that search short
	http, https     bool                         // it has a constant URL with that scheme
	transports      ir.Transports
	byFunc          map[*types.Func]int32
	calls           []call // sorted by callee
	faults          []*Fault
}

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

	s.spread(func(d *Decl) *bool { return &d.Waits }, func(_, _ *Decl) bool { return true })
	s.spread(func(d *Decl) *bool { return &d.handsOut }, func(_, _ *Decl) bool { return true })
	// One caller that names no stream is built too: it may pass a path, or a network's name.
	s.spread(func(d *Decl) *bool { return &d.Leads }, func(_, callee *Decl) bool { return callee.holds })
	for i := range s.Decls {
		d := &s.Decls[i]
		required := slices.ContainsFunc(pkg.Directives, func(p directive.Placed) bool {
			return p.Kind == directive.Require && d.Node.Pos() < p.To && p.From < d.Node.End()
		})
		isPartOfWrapper := d.Detailed && d.takes
		if d.Leads || required || isPartOfWrapper {
			d.Built = true
		}
	}
	s.spread(func(d *Decl) *bool { return &d.Built }, func(_, _ *Decl) bool { return true })
	for i := range s.Decls {
		s.Decls[i].Built = s.Decls[i].Built || s.Decls[i].Detailed || s.returnsFlags(&s.Decls[i])
	}
	return s
}

// returnsFlags reports whether a function only returns a struct with constant flags, as one that
// gives defaults does, or one constant flag, as one that tests runtime.GOOS does.
func (s *Selection) returnsFlags(d *Decl) bool {
	fn, ok := d.Node.(*ast.FuncDecl)
	if !ok || fn.Recv != nil || fn.Type.Params.NumFields() > 0 || len(fn.Body.List) != 1 {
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

func (s *Selection) collect() {
	n := 0
	for _, file := range s.Files {
		n += len(file.Decls)
	}
	s.Decls, s.byFunc = make([]Decl, 0, n), make(map[*types.Func]int32, n)
	for _, file := range s.Files {
		if IsTest(s.Fset, file) {
			continue
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if fn, ok := s.Info.Defs[decl.Name].(*types.Func); ok && decl.Body != nil && fn.Name() != "_" {
					s.byFunc[fn] = int32(len(s.Decls))
					s.Decls = append(s.Decls, Decl{Node: decl, Func: fn, file: file})
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					spec, ok := spec.(*ast.ValueSpec)
					switch {
					case !ok:
					case decl.Tok == token.CONST:
						s.noteURLs(spec)
					case s.initializesStream(spec):
						s.Decls = append(s.Decls, Decl{Node: spec, file: file, Built: true})
					case hasLiteral(spec):
						s.Decls = append(s.Decls, Decl{Node: spec, file: file})
					default:
						s.noteSwitch(spec)
						for n := range ast.Preorder(spec) {
							s.noteTransports(n)
						}
					}
				}
			}
		}
	}
}

func (s *Selection) initializesStream(spec *ast.ValueSpec) bool {
	return len(spec.Values) > 0 && slices.ContainsFunc(spec.Names, func(id *ast.Ident) bool {
		return id.Name != "_" && s.Info.Defs[id] != nil && s.Shapes.Carries(s.Info.Defs[id].Type())
	})
}

// hasLiteral reports whether a variable's initializer holds a function literal, as a table of commands does.
func hasLiteral(spec *ast.ValueSpec) (found bool) {
	ast.Inspect(spec, func(n ast.Node) bool {
		_, ok := n.(*ast.FuncLit)
		found = found || ok
		return !found
	})
	return found
}

// IsTest reports whether file is a test file. Those are left out altogether,
// so that a package and its test variant get the same findings.
func IsTest(fset *token.FileSet, file *ast.File) bool {
	return strings.HasSuffix(fset.PositionFor(file.Package, false).Filename, "_test.go")
}

// Imports returns the packages that files other than tests import.
func (p *Package) Imports() []*types.Package {
	needed := map[*types.Package]bool{}
	for _, file := range p.Files {
		for _, spec := range file.Imports {
			if name := p.Info.PkgNameOf(spec); name != nil {
				needed[name.Imported()] = needed[name.Imported()] || !IsTest(p.Fset, file)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Types.Imports()), func(pkg *types.Package) bool {
		is, seen := needed[pkg]
		return seen && !is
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

// spread passes a mark from callees to their callers, along the calls that allow it.
func (s *Selection) spread(mark func(*Decl) *bool, allow func(caller, callee *Decl) bool) {
	var work []int32
	for i := range s.Decls {
		if *mark(&s.Decls[i]) {
			work = append(work, int32(i))
		}
	}
	for len(work) > 0 {
		callee := work[len(work)-1]
		work = work[:len(work)-1]
		i, _ := slices.BinarySearchFunc(s.calls, callee, func(c call, callee int32) int { return int(c.callee - callee) })
		for ; i < len(s.calls) && s.calls[i].callee == callee; i++ {
			if caller := &s.Decls[s.calls[i].caller]; !*mark(caller) && allow(caller, &s.Decls[callee]) {
				*mark(caller) = true
				work = append(work, s.calls[i].caller)
			}
		}
	}
}

// Index returns what importing packages need to know of the selection.
func (s *Selection) Index() *ir.Index {
	index := &ir.Index{Transports: s.transports}
	for _, d := range s.Decls {
		isInitializer := d.Func == nil || d.Func.Name() == "init"
		if isInitializer && d.Built && d.handsOut {
			index.Registers = true
		}
		isExported := d.Func != nil && d.Func.Exported()
		if !isExported || !d.Built && !d.Waits {
			continue
		}
		name := shape.RefOf(d.Func).Name
		if d.Built {
			index.Built = append(index.Built, name)
		}
		if d.Waits {
			index.Waits = append(index.Waits, name)
		}
		if d.Leads {
			index.Leads = append(index.Leads, name)
			if recv, _, ok := strings.Cut(name, "."); ok {
				index.Leads = append(index.Leads, recv)
			}
		}
	}
	slices.Sort(index.Built)
	slices.Sort(index.Waits)
	slices.Sort(index.Leads)
	index.Leads = slices.Compact(index.Leads)
	return index
}

// IsGenerated reports whether a program wrote the file. What cgo makes of a file is still its author's.
func IsGenerated(file *ast.File) bool {
	own := *file
	own.Comments = slices.DeleteFunc(slices.Clone(file.Comments), func(g *ast.CommentGroup) bool {
		return g.Pos() > file.Package || strings.HasPrefix(g.List[0].Text, "// Code generated by cmd/cgo;")
	})
	return ast.IsGenerated(&own)
}
