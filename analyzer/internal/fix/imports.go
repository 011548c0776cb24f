package fix

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// An importSpec is an import that a file has, or would get.
type importSpec struct {
	path, name string
	renamed    bool
	have       *types.PkgName // nil if it must be added
}

func (s importSpec) prefix() string {
	if s.name == "." {
		return ""
	}
	return s.name + "."
}

// importOf returns the import by which a file refers to a package.
func (x *index) importOf(f *file, pkg string) importSpec {
	for _, spec := range f.Imports {
		if name := x.Info.PkgNameOf(spec); name != nil && name.Imported().Path() == pkg && name.Name() != "_" {
			return importSpec{pkg, name.Name(), spec.Name != nil, name}
		}
	}
	base := path.Base(pkg)
	for _, imported := range x.Types.Imports() {
		if imported.Path() == pkg {
			base = imported.Name()
		}
	}
	name := fresh(func(name string) bool {
		return x.Info.Scopes[f.File].Lookup(name) != nil || x.Types.Scope().Lookup(name) != nil || x.outsiders().declares[name]
	}, base, "std"+base)
	return importSpec{path: pkg, name: name, renamed: name != path.Base(pkg)}
}

// importsOf returns the imports that some code needs in a file.
func (x *index) importsOf(f *file, c code) (specs []importSpec) {
	c.resolve(func(pkg string) string {
		specs = append(specs, x.importOf(f, pkg))
		return ""
	})
	return specs
}

// canSay reports whether no local name hides a package that some code needs at pos.
func (x *index) canSay(c code, pos token.Pos) bool {
	for _, spec := range x.importsOf(x.fileAt(pos), c) {
		if spec.name == "." {
			for _, rest := range strings.Split(string(c), qualifier(spec.path))[1:] {
				member := rest[:strings.IndexFunc(rest+" ", func(r rune) bool { return !token.IsIdentifier("x" + string(r)) })]
				if !x.isImported(x.lookup(member, pos)) {
					return false
				}
			}
		} else if obj := x.lookup(spec.name, pos); obj != nil && obj != spec.have {
			return false
		}
	}
	return true
}

// importUses returns where a file uses each of its imports.
func (x *index) importUses(f *file) map[string][]token.Pos {
	uses := map[string][]token.Pos{}
	for c := range f.root.Preorder((*ast.Ident)(nil)) {
		if obj := x.Info.Uses[c.Node().(*ast.Ident)]; x.isImported(obj) {
			uses[obj.Pkg().Path()] = append(uses[obj.Pkg().Path()], c.Node().Pos())
		}
	}
	return uses
}

// editImports returns the one edit that adds and removes imports.
func (f *file) editImports(add, remove []importSpec) (edit, bool) {
	last := ast.Node(f.Name)
	for _, decl := range f.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			last = decl
		}
	}
	head := span{f.Package, f.nextLine(last.End())}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", f.source(head), parser.ParseComments|parser.SkipObjectResolution)
	if err != nil || f.after(last) == f.FileEnd {
		return edit{}, false
	}
	name := func(s importSpec) string {
		if s.renamed {
			return s.name
		}
		return ""
	}
	for _, s := range add {
		astutil.AddNamedImport(fset, syntax, name(s), s.path)
	}
	for _, s := range remove {
		astutil.DeleteNamedImport(fset, syntax, name(s), s.path)
	}
	var out bytes.Buffer
	if format.Node(&out, fset, syntax) != nil {
		return edit{}, false
	}
	formatted, err := format.Source(out.Bytes())
	if err != nil {
		return edit{}, false
	}

	// Leave alone the lines that are the same.
	was, now := strings.SplitAfter(f.source(head), "\n"), strings.SplitAfter(string(formatted), "\n")
	same := func(i, j int) bool { return was[i] == f.withLineBreaks(now[j]) }
	for len(was) > 0 && len(now) > 0 && same(0, 0) {
		head.pos += token.Pos(len(was[0]))
		was, now = was[1:], now[1:]
	}
	for len(was) > 0 && len(now) > 0 && same(len(was)-1, len(now)-1) {
		head.end -= token.Pos(len(was[len(was)-1]))
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	return edit{head, code(strings.Join(now, ""))}, true
}
