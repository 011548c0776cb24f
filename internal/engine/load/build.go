package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"runtime/debug"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A Function is a declaration in SSA form.
type Function struct {
	SSA  *ssa.Function
	Decl *Decl // nil for the package's initializer
}

// A Fault is a panic in the analysis of one function.
type Fault struct {
	Pos   token.Pos
	Value any
	Stack []byte
}

// Guard runs f, and returns the fault at pos if it panics.
func Guard(pos token.Pos, f func()) (fault *Fault) {
	defer func() {
		if v := recover(); v != nil {
			fault = &Fault{pos, v, debug.Stack()}
		}
	}()
	f()
	return nil
}

// Build returns the selected declarations in SSA form.
func (s *Selection) Build() ([]Function, []*Fault) {
	var decls []*Decl
	for i := range s.Decls {
		if s.Decls[i].Built {
			decls = append(decls, &s.Decls[i])
		}
	}
	var funcs []Function
	if len(decls) == 0 || Guard(token.NoPos, func() { funcs = s.build(decls) }) == nil {
		return funcs, s.faults
	}
	// The builder works on whole packages. Find out which function it fails on.
	faults := slices.Clip(s.faults)
	for _, d := range decls {
		if fault := Guard(d.Node.Pos(), func() { funcs = append(funcs, s.build([]*Decl{d})...) }); fault != nil {
			faults = append(faults, fault)
		}
	}
	return funcs, faults
}

// build gives the SSA builder a package that has only decls. The syntax and
// the type information are shared with other analyzers, so it works on shallow copies.
func (s *Selection) build(decls []*Decl) []Function {
	info := *s.Info
	info.FileVersions = map[*ast.File]string{}
	files, defined := s.filesOf(decls, info.FileVersions)
	info.InitOrder = slices.DeleteFunc(slices.Clone(info.InitOrder), func(init *types.Initializer) bool { return !defined[init.Lhs[0]] })

	prog := ssa.NewProgram(s.Fset, ssa.BareInits)
	var own []*ast.Ident
	for pkg, objs := range s.references(decls, defined) {
		if pkg == s.Types {
			own = s.declaringIdents(objs)
			continue
		}
		// Creating an imported package whole would allocate more than all the bodies do.
		defs := make(map[*ast.Ident]types.Object, len(objs))
		ids := make([]*ast.Ident, len(objs))
		for i, obj := range objs {
			ids[i] = new(ast.Ident)
			defs[ids[i]] = obj
		}
		prog.CreatePackage(pkg, []*ast.File{stub(ids)}, &types.Info{Defs: defs}, false)
	}
	pkg := prog.CreatePackage(s.Types, append(files, stub(own)), &info, false)
	pkg.Build()

	var funcs []Function
	for _, d := range decls {
		if d.Func != nil {
			funcs = append(funcs, Function{prog.FuncValue(d.Func), d})
		}
	}
	if slices.ContainsFunc(decls, (*Decl).isInitializer) {
		funcs = append(funcs, Function{SSA: pkg.Func("init")})
	}
	return funcs
}

// isInitializer reports whether d runs when its package is initialized.
func (d *Decl) isInitializer() bool {
	return d.Func == nil || d.Func.Name() == "init" && d.Func.Signature().Recv() == nil
}

// filesOf returns files that have only decls, and the objects that those define. It adds each file's language version to versions.
func (s *Selection) filesOf(decls []*Decl, versions map[*ast.File]string) (files []*ast.File, defined map[types.Object]bool) {
	defined = map[types.Object]bool{}
	for i, d := range decls {
		if i == 0 || d.file != decls[i-1].file {
			files = append(files, &ast.File{Name: d.file.Name, Package: d.file.Package})
			// Without its version, an old file's loops would get the semantics of Go 1.22.
			versions[files[len(files)-1]] = s.Info.FileVersions[d.file]
		}
		file := files[len(files)-1]
		switch node := d.Node.(type) {
		case *ast.FuncDecl:
			file.Decls = append(file.Decls, node)
			defined[d.Func] = true
		case *ast.ValueSpec:
			file.Decls = append(file.Decls, &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{node}})
			for _, id := range node.Names {
				defined[s.Info.Defs[id]] = true
			}
		}
	}
	return files, defined
}

// references returns the package-level functions and variables that decls use but do not define. It adds them to defined.
func (s *Selection) references(decls []*Decl, defined map[types.Object]bool) map[*types.Package][]types.Object {
	refs := map[*types.Package][]types.Object{}
	visit := func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			switch obj := s.Info.Uses[id].(type) {
			case *types.Func, *types.Var:
				isPackageLevel := obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope()
				if isPackageLevel && !defined[obj] {
					defined[obj] = true
					refs[obj.Pkg()] = append(refs[obj.Pkg()], obj)
				}
			}
		}
		return true
	}
	for _, d := range decls {
		ast.Inspect(d.Node, visit)
	}
	return refs
}

// declaringIdents returns the names in the source that declare some of the package's own objects.
func (s *Selection) declaringIdents(objs []types.Object) []*ast.Ident {
	wanted := make(map[token.Pos]bool, len(objs))
	for _, obj := range objs {
		wanted[obj.Pos()] = true
	}
	var ids []*ast.Ident
	add := func(id *ast.Ident) {
		if wanted[id.Pos()] {
			ids = append(ids, id)
		}
	}
	for _, file := range s.Files {
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				add(decl.Name)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					if spec, ok := spec.(*ast.ValueSpec); ok {
						for _, id := range spec.Names {
							add(id)
						}
					}
				}
			}
		}
	}
	return ids
}

// stub returns a file that declares ids. The builder takes each name in a
// constant declaration as whatever types.Info says it is, with no body.
func stub(ids []*ast.Ident) *ast.File {
	return &ast.File{Decls: []ast.Decl{&ast.GenDecl{Tok: token.CONST, Specs: []ast.Spec{&ast.ValueSpec{Names: ids}}}}}
}
