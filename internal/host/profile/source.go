package profile

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/decl"
)

// sources finds the frames of a profile in the files of this machine, which may
// lie in other folders and be of another commit.
type sources struct {
	byName map[string][]*sourceFile // by base name
	byPath map[string]*sourceFile
	fset   *token.FileSet
}

type sourceFile struct {
	path   string
	pkg    string // its import path, if known
	syntax *ast.File
}

// A spot is where a frame is today.
type spot struct {
	file  *sourceFile
	line  int           // where the call starts
	moved int           // by how many lines
	fn    *ast.FuncDecl // nil in the value of a variable, or if the function is gone
	gone  bool
}

func (s *sources) add(pkg, name string) {
	if s.byPath[name] == nil {
		f := &sourceFile{path: name, pkg: pkg}
		s.byPath[name], s.byName[filepath.Base(name)] = f, append(s.byName[filepath.Base(name)], f)
	}
}

func (s *sources) parse(f *sourceFile) *ast.File {
	if f.syntax == nil {
		// A file that does not parse is an error of the analysis already.
		syntax, _ := parser.ParseFile(s.fset, f.path, nil, parser.SkipObjectResolution)
		f.syntax = cmp.Or(syntax, &ast.File{Name: new(ast.Ident)})
	}
	return f.syntax
}

func (s *sources) line(pos token.Pos) int { return s.fset.Position(pos).Line }

// find returns where f, a call of callee, is today.
func (s *sources) find(f *frame, callee *function) (spot, bool) {
	at := spot{file: s.fileOf(f), line: f.line}
	if at.file == nil {
		return at, false
	}
	var scope ast.Node = at.file.syntax
	expected := f.line
	at.fn = declOf(at.file.syntax, f.function)
	// The compiler's names for a literal in the value of a variable, which has no declaration of its own.
	isInVariable := strings.HasPrefix(f.name, "init.") || strings.HasPrefix(f.name, "glob.")
	if at.fn != nil {
		scope = at.fn
		if f.start > 0 {
			expected += s.line(s.bodyOf(at.fn, f.function).Pos()) - f.start
		}
	} else if !isInVariable {
		at.gone = true
		return at, true
	}

	// The nearest call by that name. One through a variable has none, and stays where it is expected.
	at.line, at.moved = expected, expected-f.line
	name, best := cmp.Or(callee.method, callee.name), -1
	for n := range ast.Preorder(scope) {
		call, ok := n.(*ast.CallExpr)
		if !ok || calleeName(call) != name {
			continue
		}
		line := s.line(call.Lparen)
		if distance := abs(line - expected); best < 0 || distance < best {
			best, at.line, at.moved = distance, s.line(call.Pos()), line-f.line
		}
	}
	return at, true
}

// fileOf returns the file with the frame's import path, or else with most of its folders.
func (s *sources) fileOf(f *frame) (best *sourceFile) {
	const nameAndFolder = 2
	most := 0
	for _, file := range s.byName[path.Base(f.file)] {
		score := commonSuffix(f.file, filepath.ToSlash(file.path))
		syntax := s.parse(file)
		switch {
		case file.pkg != "" && (file.pkg == f.pkg || file.pkg == path.Dir(f.file)):
			score += len(f.file)
		case declOf(syntax, f.function) == nil:
			continue
		case closureSuffix.MatchString(f.name): // it may bear the name of another package
		case f.pkg == "main": // a profile has no import path for a command
			if syntax.Name.Name != "main" {
				continue
			}
		case file.pkg != "", score < nameAndFolder:
			continue // it is another package's, or has only the name in common
		}
		if score > most {
			best, most = file, score
		}
	}
	return best
}

func commonSuffix(a, b string) (n int) {
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	for n < len(as) && n < len(bs) && as[len(as)-1-n] == bs[len(bs)-1-n] {
		n++
	}
	return n
}

// declOf returns the declaration of f. The name of a closure starts with those of
// the functions that its own was inlined into, as in "run.Logging.func2.1".
func declOf(file *ast.File, f *function) (best *ast.FuncDecl) {
	name := closureSuffix.ReplaceAllString(f.name, "")
	for _, d := range file.Decls {
		fn, ok := d.(*ast.FuncDecl)
		if !ok {
			continue
		}
		its := decl.Name(fn)
		inlined := name != f.name && strings.HasSuffix(name, "."+its)
		if its != name && !inlined {
			continue
		}
		if best == nil || len(its) > len(decl.Name(best)) { // a method's name may end in a function's
			best = fn
		}
	}
	return best
}

// bodyOf returns fn, or the closure in it that f is.
func (s *sources) bodyOf(fn *ast.FuncDecl, f *function) ast.Node {
	suffix := closureSuffix.FindString(f.name)
	if suffix == "" {
		return fn
	}
	// Closures are numbered in source order, unless their function was inlined.
	if f.name == decl.Name(fn)+suffix {
		if lit := numbered(fn, strings.Split(strings.TrimPrefix(suffix, ".func"), ".")); lit != nil {
			return lit
		}
	}
	bodies := []ast.Node{fn}
	for n := range ast.Preorder(fn) {
		switch n.(type) {
		case *ast.FuncLit, *ast.RangeStmt:
			bodies = append(bodies, n)
		}
	}
	return slices.MinFunc(bodies, func(a, b ast.Node) int {
		return cmp.Compare(abs(s.line(a.Pos())-f.start), abs(s.line(b.Pos())-f.start))
	})
}

// numbered returns the closure that numbers lead to, each counted from 1 within the last, or nil.
func numbered(outer ast.Node, numbers []string) ast.Node {
	if len(numbers) == 0 {
		return outer
	}
	var lits []ast.Node
	ast.Inspect(outer, func(n ast.Node) bool {
		if _, ok := n.(*ast.FuncLit); ok && n != outer {
			lits = append(lits, n)
			return false
		}
		return true
	})
	i, err := strconv.Atoi(numbers[0])
	if err != nil || i < 1 || i > len(lits) {
		return nil
	}
	return numbered(lits[i-1], numbers[1:])
}

func calleeName(call *ast.CallExpr) string {
	fun := ast.Unparen(call.Fun)
	switch index := fun.(type) {
	case *ast.IndexExpr:
		fun = index.X
	case *ast.IndexListExpr:
		fun = index.X
	}
	switch fun := fun.(type) {
	case *ast.Ident:
		return fun.Name
	case *ast.SelectorExpr:
		return fun.Sel.Name
	}
	return ""
}

// loopAround returns the lines of the innermost loop that holds two lines of a file.
func (s *sources) loopAround(f *sourceFile, a, b int) (from, to int, ok bool) {
	for n := range ast.Preorder(s.parse(f)) {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if first, last := s.line(n.Pos()), s.line(n.End()); first <= min(a, b) && max(a, b) <= last {
				from, to, ok = first, last, true
			}
		}
	}
	return from, to, ok
}

// isGo reports whether a go statement starts on a line, with no closure between it and its call.
func (s *sources) isGo(at token.Position) bool {
	for n := range ast.Preorder(s.parse(s.byPath[at.Filename])) {
		if stmt, ok := n.(*ast.GoStmt); ok && s.line(stmt.Call.Pos()) == at.Line {
			return calleeName(stmt.Call) != ""
		}
	}
	return false
}

func abs(n int) int { return max(n, -n) }
