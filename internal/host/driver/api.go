package driver

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
)

// An importer needs only the API of a package: its exported declarations, and
// those that they name, directly or not. Of
//
//	var Default = newCodec()
//	func newCodec() *codec { return &codec{table} }
//	type codec struct{ t [2]int }
//	func (*codec) reset() {}
//	var table = [...]int{1, 2}
//
// that is all but table, and the body of newCodec. In some packages such tables are nearly all the text.

// parseAPI returns the syntax of a package's API. It returns nil if a file does not parse.
func parseAPI(fset *token.FileSet, paths []string, texts [][]byte) []*ast.File {
	files := make([]*ast.File, len(paths))
	parse := func(i int, text []byte) (ok bool) {
		var err error
		files[i], err = parser.ParseFile(fset, paths[i], text, parser.SkipObjectResolution)
		return err == nil
	}
	for i, text := range texts {
		if !parse(i, strip(text)) {
			return nil
		}
	}
	// The type of [...]int{1, 2} depends on what strip has taken out, so a file that has one
	// in its API is parsed whole. Its elements may then bring more declarations into the API.
	isWhole := make([]bool, len(files))
	for {
		api, complete := prune(files), true
		for i, f := range api {
			if isWhole[i] || !countsElements(f) {
				continue
			}
			if !parse(i, texts[i]) {
				return nil
			}
			isWhole[i], complete = true, false
		}
		if complete {
			return api
		}
	}
}

// countsElements reports whether a file has an array type [...]T.
func countsElements(f *ast.File) bool {
	for n := range ast.Preorder(f) {
		if array, ok := n.(*ast.ArrayType); ok {
			if _, ok := array.Len.(*ast.Ellipsis); ok {
				return true
			}
		}
	}
	return false
}

// prune returns shallow copies of a package's files, with only its API. It goes
// by names alone, so a field that is named like a function keeps that too.
func prune(files []*ast.File) []*ast.File {
	pending := map[string][]ast.Node{} // by the name that brings them into the API
	var work []ast.Node
	for _, f := range files {
		for _, decl := range f.Decls {
			for _, node := range separable(decl) {
				for _, name := range declaredNames(node) {
					pending[name] = append(pending[name], node)
				}
				if alias, ok := node.(*ast.TypeSpec); ok && alias.Assign.IsValid() {
					work = append(work, alias) // a type's methods may be declared on its alias
				}
			}
		}
	}
	need := func(name string) {
		work = append(work, pending[name]...)
		delete(pending, name)
	}
	for name := range pending {
		if token.IsExported(name) {
			need(name)
		}
	}
	needed := make(map[ast.Node]bool, len(work))
	for i := 0; i < len(work); i++ {
		if needed[work[i]] {
			continue
		}
		needed[work[i]] = true
		ast.Inspect(work[i], func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && id.Name != "_" {
				need(id.Name)
			}
			_, isBody := n.(*ast.BlockStmt)
			return !isBody
		})
	}

	api := make([]*ast.File, len(files))
	for i, f := range files {
		api[i] = new(*f)
		api[i].Decls = keep(f.Decls, needed)
	}
	return api
}

// separable returns the parts of a declaration that can each be left out.
// The constants of a group are one part, since each may depend on its place there.
func separable(decl ast.Decl) []ast.Node {
	group, ok := decl.(*ast.GenDecl)
	if !ok || group.Tok == token.CONST {
		return []ast.Node{decl}
	}
	nodes := make([]ast.Node, len(group.Specs))
	for i, spec := range group.Specs {
		nodes[i] = spec
	}
	return nodes
}

// declaredNames returns the package-level names that a node declares. A method goes by the name of its type.
func declaredNames(node ast.Node) (names []string) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv.NumFields() == 0 {
			return []string{node.Name.Name}
		}
		for n := range ast.Preorder(node.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return []string{id.Name}
			}
		}
	case *ast.TypeSpec:
		return []string{node.Name.Name}
	case *ast.ValueSpec:
		for _, id := range node.Names {
			names = append(names, id.Name)
		}
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			names = append(names, declaredNames(spec)...)
		}
	}
	return names
}

// keep returns the imports among some declarations, and the parts that are needed.
func keep(decls []ast.Decl, needed map[ast.Node]bool) (kept []ast.Decl) {
	for _, decl := range decls {
		group, isGroup := decl.(*ast.GenDecl)
		switch {
		case needed[decl], isGroup && group.Tok == token.IMPORT:
			kept = append(kept, decl)
		case isGroup:
			part := *group
			part.Specs = slices.DeleteFunc(slices.Clone(group.Specs), func(spec ast.Spec) bool { return !needed[spec] })
			if len(part.Specs) > 0 {
				kept = append(kept, &part)
			}
		}
	}
	return kept
}
