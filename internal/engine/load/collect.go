package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// collect lists the declarations that may get a summary: each function with a body, and the variables whose initializers may matter.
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
				s.collectFunc(file, decl)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					if spec, ok := spec.(*ast.ValueSpec); ok {
						s.collectValue(file, decl.Tok, spec)
					}
				}
			}
		}
	}
}

func (s *Selection) collectFunc(file *ast.File, decl *ast.FuncDecl) {
	fn, ok := s.Info.Defs[decl.Name].(*types.Func)
	if ok && decl.Body != nil && fn.Name() != "_" {
		s.byFunc[fn] = int32(len(s.Decls))
		s.Decls = append(s.Decls, Decl{Node: decl, Func: fn, file: file})
	}
}

func (s *Selection) collectValue(file *ast.File, keyword token.Token, spec *ast.ValueSpec) {
	switch {
	case keyword == token.CONST:
		s.noteURLs(spec)
	case s.initializesStream(spec):
		s.Decls = append(s.Decls, Decl{Node: spec, file: file, Built: true})
	case hasLiteral(spec):
		s.Decls = append(s.Decls, Decl{Node: spec, file: file})
	default: // the scanner will not see it
		s.noteSwitch(spec)
		for n := range ast.Preorder(spec) {
			s.noteTransports(n)
		}
	}
}

// initializesStream reports whether a declaration gives a value to a variable that can hold a stream.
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
