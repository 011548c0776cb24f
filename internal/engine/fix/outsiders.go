package fix

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// outsiders is what the other Go files in the package's folder say, by name
// alone: its tests, and the files of other builds. A fix must not break them,
// and no driver shows them all, so they are read from the disk.
type outsiders struct {
	unreadable bool
	declares   map[string]bool // at the top level; methods as "T.M"
	makes      map[string]bool // the types of its composite literals
	names      map[string]bool // all its identifiers
}

func (p *pkg) outsiders() *outsiders {
	if p.others != nil {
		return p.others
	}
	o := &outsiders{declares: map[string]bool{}, makes: map[string]bool{}, names: map[string]bool{}}
	p.others = o
	dir, indexed := "", map[string]bool{}
	for _, f := range p.sources() {
		indexed[f.Tok.Name()] = true
		if !ast.IsGenerated(f.File.File) { // what cgo makes lies in the build cache
			dir = filepath.Dir(f.Tok.Name())
		}
	}
	entries, err := os.ReadDir(dir)
	o.unreadable = err != nil
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		isIgnored := strings.ContainsAny(entry.Name()[:1], "._") // by the go command
		isSource := !entry.IsDir() && filepath.Ext(name) == ".go" && !isIgnored
		if !isSource || indexed[name] {
			continue
		}
		// A file with a syntax error is in no build, but what there is of it still counts.
		if parsed, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution); parsed == nil {
			o.unreadable = true
		} else {
			o.add(parsed)
		}
	}
	return o
}

func (o *outsiders) add(f *ast.File) {
	for n := range ast.Preorder(f) {
		switch n := n.(type) {
		case *ast.Ident:
			o.names[n.Name] = true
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

// mention reports whether some file may use a name.
func (o *outsiders) mention(name string) bool { return o.unreadable || o.names[name] }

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
