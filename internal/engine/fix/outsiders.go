package fix

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// outsiders is what the other Go files in the package's folder say, by name
// alone: its tests, and the files of other builds. A fix must not break them,
// and no driver shows them all, so they are read from the disk.
type outsiders struct {
	unreadable bool
	declares   map[string]bool // at the top level; methods as "T.M"
	makes      map[string]bool // the types of its composite literals
	names      []map[string]bool
}

func (p *pkg) outsiders() *outsiders {
	if p.others != nil {
		return p.others
	}
	o := &outsiders{declares: map[string]bool{}, makes: map[string]bool{}}
	p.others = o
	dir, indexed := "", map[string]bool{}
	for _, f := range p.files {
		if f != nil && !ast.IsGenerated(f.File.File) {
			dir = filepath.Dir(f.Tok.Name())
		}
		if f != nil {
			indexed[f.Tok.Name()] = true
		}
	}
	entries, err := os.ReadDir(dir)
	o.unreadable = err != nil
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if indexed[name] || entry.IsDir() || filepath.Ext(name) != ".go" || strings.ContainsAny(entry.Name()[:1], "._") {
			continue
		}
		// A file with a syntax error is in no build, but what there is of it still counts.
		if syntax, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution); syntax == nil {
			o.unreadable = true
		} else {
			o.add(syntax)
		}
	}
	return o
}

func (o *outsiders) add(f *ast.File) {
	names := map[string]bool{}
	o.names = append(o.names, names)
	for n := range ast.Preorder(f) {
		switch n := n.(type) {
		case *ast.Ident:
			names[n.Name] = true
		case *ast.CompositeLit:
			o.makes[typeName(n.Type)] = true
		}
	}
	for _, decl := range f.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			o.declares[funcName(decl)] = true
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					o.declares[spec.Name.Name] = true
				case *ast.ValueSpec:
					for _, id := range spec.Names {
						o.declares[id.Name] = true
					}
				}
			}
		}
	}
}

// mention reports whether one file may use all the names.
func (o *outsiders) mention(names ...string) bool {
	return o.unreadable || slices.ContainsFunc(o.names, func(have map[string]bool) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !have[name] })
	})
}

// funcName returns "F" for a function, and "T.M" for a method.
func funcName(decl *ast.FuncDecl) string {
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		return decl.Name.Name
	}
	return typeName(decl.Recv.List[0].Type) + "." + decl.Name.Name
}

// typeName returns the T of *T, T[A] or pkg.T, or "".
func typeName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	}
	return ""
}
