package edit

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/imports"

	"github.com/zcvet/zcvet/internal/engine/syntax"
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

func (s importSpec) isOutsideStd() bool { return strings.Contains(s.path, ".") }

// importOf returns the import by which the file refers to a package.
func (f *File) importOf(pkg string) importSpec {
	for _, spec := range f.Imports {
		if name := f.Index.Info.PkgNameOf(spec); name != nil && name.Imported().Path() == pkg && name.Name() != "_" {
			return importSpec{pkg, name.Name(), spec.Name != nil, name}
		}
	}
	base := path.Base(pkg)
	for _, imported := range f.Pkg.Imports() {
		if imported.Path() == pkg {
			base = imported.Name()
		}
	}
	name := Fresh(func(name string) bool {
		return f.Index.Info.Scopes[f.File].Lookup(name) != nil || f.Pkg.Scope().Lookup(name) != nil || f.Declared(name)
	}, base, "std"+base)
	return importSpec{path: pkg, name: name, renamed: name != path.Base(pkg)}
}

// IsImported reports whether obj is declared at the top level of another package.
func (f *File) IsImported(obj types.Object) bool {
	return obj != nil && obj.Pkg() != f.Pkg && syntax.IsGlobal(obj)
}

// CanSay reports whether no local name, of the file at pos or of the code itself, hides a package that the code needs.
func (f *File) CanSay(c Code, pos token.Pos) bool {
	own := c.Names()
	for _, pkg := range c.Packages() {
		spec := f.importOf(pkg)
		if spec.name == "." {
			for _, rest := range strings.Split(string(c), string(Qualifier(pkg)))[1:] {
				member := rest[:strings.IndexFunc(rest+" ", func(r rune) bool { return !token.IsIdentifier("x" + string(r)) })]
				if !f.IsImported(f.Index.Lookup(member, pos)) {
					return false
				}
			}
		} else if obj := f.Index.Lookup(spec.name, pos); obj != nil && obj != spec.have || own[spec.name] {
			return false
		}
	}
	return true
}

// importUses returns where the file uses each of its imports.
func (f *File) importUses() map[string][]token.Pos {
	if f.uses != nil {
		return f.uses
	}
	f.uses = map[string][]token.Pos{}
	for n := range ast.Preorder(f.File) {
		if id, ok := n.(*ast.Ident); ok && f.IsImported(f.Index.Info.Uses[id]) {
			pkg := f.Index.Info.Uses[id].Pkg().Path()
			f.uses[pkg] = append(f.uses[pkg], id.Pos())
		}
	}
	return f.uses
}

// editImports returns the one edit that adds and removes imports.
func (f *File) editImports(add, remove []importSpec) (Edit, bool) {
	last := ast.Node(f.Name)
	for _, decl := range f.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			last = decl
		}
	}
	head := span(f.Package, f.nextLine(last.End()))
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, "", f.Source(head), parser.ParseComments|parser.SkipObjectResolution)
	if err != nil || f.After(span(last.Pos(), last.End())) == f.FileEnd {
		return Edit{}, false
	}
	name := func(s importSpec) string {
		if s.renamed {
			return s.name
		}
		return ""
	}
	for _, s := range add {
		astutil.AddNamedImport(fset, parsed, name(s), s.path)
	}
	for _, s := range remove {
		astutil.DeleteNamedImport(fset, parsed, name(s), s.path)
	}
	var out bytes.Buffer
	if format.Node(&out, fset, parsed) != nil {
		return Edit{}, false
	}
	formatted, err := format.Source(out.Bytes())
	if slices.ContainsFunc(add, importSpec.isOutsideStd) {
		// As goimports would, keep it apart from the standard library.
		formatted, err = imports.Process("", out.Bytes(), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
	}
	if err != nil {
		return Edit{}, false
	}

	// Leave alone the lines that are the same.
	was, now := strings.SplitAfter(f.Source(head), "\n"), strings.SplitAfter(string(formatted), "\n")
	same := func(i, j int) bool { return was[i] == f.withLineBreaks(now[j]) }
	for len(was) > 0 && len(now) > 0 && same(0, 0) {
		head.Pos += token.Pos(len(was[0]))
		was, now = was[1:], now[1:]
	}
	for len(was) > 0 && len(now) > 0 && same(len(was)-1, len(now)-1) {
		head.End -= token.Pos(len(was[len(was)-1]))
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	return Edit{Span: head, Code: Code(strings.Join(now, ""))}, true
}
