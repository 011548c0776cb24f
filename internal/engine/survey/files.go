package survey

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A loop is done with each part of a file once it has read it, and stops when the
// file is closed. sendfile goes on after a Close, and leaves the socket referring
// to the file's pages, so that a later write changes what the peer gets.

// Surroundings implements [remedy.Source].
func (x *Program) Surroundings(s *stream.Sighting) (risks remedy.Risk, _ *remedy.Refusal) {
	copy, ok := x.cursor(s.At)
	if !ok {
		if copy, ok = x.cursor(s.Local); !ok {
			return 0, nil
		}
	}
	if x.mindsError(copy) {
		risks |= remedy.WrapsErrors
	}
	if s.Dst.Find(func(s *stream.Stream) bool { return s.Layer != nil && s.Layer.Package == "bufio" }) != nil && x.looksIntoBuffers(x.pkgAt(copy)) {
		risks |= remedy.Unbuffered
	}
	src := s.Src.End()
	if src.Kind != stream.File && src.Kind != stream.AppendFile && (src.Kind != stream.Open || src.IsConn) {
		return risks, nil
	}
	type question struct {
		copy, src, dst cursor
		unbounded      bool
	}
	// A reply's ReadFrom, unlike its Write, goes past the declared length if the file has grown.
	q := question{copy: copy, unbounded: s.Dst.HTTP() != nil && s.Src.Find(func(s *stream.Stream) bool { return s.Kind == stream.Limit }) == nil}
	if q.src, ok = x.cursor(src.Made); !ok || !is[*ast.CallExpr](q.src) {
		q.src = x.givenFile(copy, s)
	}
	q.dst, _ = x.cursor(s.Dst.End().Made)
	sent := memo(x, q, func() *sentFile { return x.checkFile(q.copy, q.src, q.dst, q.unbounded) })
	if sent.overwritten != nil && s.Dst.End().Kind != stream.File {
		return 0, sent.overwritten
	}
	return risks | sent.risks, nil
}

// givenFile returns the declaration of the variable that brings a copy's source from out of sight, or the zero cursor.
func (x *Program) givenFile(copy cursor, s *stream.Sighting) cursor {
	sites := slices.AppendSeq([]stream.Site{s.At, s.Local}, s.Callers.Sites())
	for part := s.Src; part != nil; part = part.Inner {
		sites = append(sites, part.Made)
	}
	for _, at := range slices.Backward(sites) {
		c, ok := x.cursor(at)
		if !ok {
			continue
		}
		for id := range topOf(c).Preorder((*ast.Ident)(nil)) {
			v, ok := x.object(id.Node().(ast.Expr)).(*types.Var)
			if !ok || !x.isDeclared(v) || !hasMethod(v.Type(), "Stat") {
				continue
			}
			for arg := range copy.Preorder() {
				if kind, i := arg.ParentEdge(); x.handle(x.defs[v]).has(arg) && (kind == edge.CallExpr_Args && !hasMethod(x.parameterType(arg.Parent(), i), "Write") && arg.Parent() == copy ||
					kind == edge.SelectorExpr_X && slices.Contains([]string{"Read", "WriteTo"}, arg.Parent().Node().(*ast.SelectorExpr).Sel.Name)) {
					return x.defs[v]
				}
			}
		}
	}
	return cursor{}
}

// looksIntoBuffers reports whether a program may look into a bufio.Writer, or empty
// it. That writer holds a copy back only if the stream beneath has no ReadFrom.
func (x *Program) looksIntoBuffers(p *pkg) bool {
	type question struct{ *pkg }
	return memo(x, question{p}, func() bool {
		for obj, uses := range x.uses {
			if isStd(obj, "bufio", "Reset", "Buffered", "Available") && slices.ContainsFunc(uses, func(use cursor) bool { return x.together(p, x.pkgAt(use)) }) {
				return true
			}
		}
		return false
	})
}

// An opening is what a call may do to the contents of the file that it names.
type opening uint8

const (
	reads     opening = iota // or it names none
	creates                  // a file of its own
	appends                  // to what is there
	truncates                // and then writes, which leaves the old pages alone
	inPlace
)

func (x *Program) opening(call *ast.CallExpr) opening {
	_, fn := x.asCall(call)
	switch {
	case fn == nil || fn.Signature().Recv() != nil && fn.Name() == "Truncate":
		return reads
	case isStd(fn, "os", "CreateTemp") || isStd(fn, "io/ioutil", "TempFile"):
		return creates
	case isStd(fn, "os", "Create", "WriteFile", "Truncate") || isStd(fn, "io/ioutil", "WriteFile"):
		return truncates
	case !isStd(fn, "os", "OpenFile") || len(call.Args) != 3:
		return reads
	}
	has := func(names ...string) bool {
		return x.mentions(call.Args[1], func(obj types.Object) bool { return slices.Contains(names, obj.Name()) })
	}
	switch {
	case has("O_EXCL"):
		return creates
	case has("O_APPEND"):
		return appends
	case has("O_TRUNC"):
		return truncates
	case x.isInt(call.Args[1], 0) || x.constant(call.Args[1]) != nil && has("O_RDONLY"):
		return reads
	}
	return inPlace
}

// A sentFile is the source of a copy.
type sentFile struct {
	*Program
	open, copy cursor

	opens, copies map[cursor][]cursor // by function: the calls that lead to each

	risks       remedy.Risk
	overwritten *remedy.Refusal
}

// checkFile finds what may write or close the source of a copy. The calls that open its ends may be out of sight.
func (x *Program) checkFile(copy, open, dst cursor, unbounded bool) *sentFile {
	f := &sentFile{Program: x, open: open, copy: copy, opens: x.leadingTo(open), copies: x.leadingTo(copy)}
	var names map[any]bool
	if open.Valid() {
		if call, fn := x.asCall(open.Node()); fn != nil && len(call.Args) > 0 {
			names = x.namesOf(open)
		} else if call == nil {
			f.checkWriter(open, inPlace)
		}
		if slices.ContainsFunc(x.closes(open), func(c cursor) bool { return !f.closesInTurn(x.handle(open), c) }) {
			f.risks |= remedy.Closed
		}
	}
	for _, w := range x.writers {
		if w == dst || !x.together(x.pkgAt(copy), x.pkgAt(w)) {
			continue
		}
		how, same := x.opening(w.Node().(*ast.CallExpr)), w == open
		for name := range x.namesOf(w) {
			same = same || names[name]
		}
		if same {
			f.checkWriter(w, how)
		} else if f.risks&remedy.Written == 0 && (how == inPlace || how != creates && (unbounded || f.rewinds(w))) {
			f.risks |= remedy.Written // two names may lead to one file
		}
	}
	return f
}

func (x *Program) handle(open cursor) *trail {
	type question struct{ open cursor }
	return memo(x, question{open}, func() *trail {
		t := x.newTrail(x.pkgAt(open), true)
		if id, ok := open.Node().(*ast.Ident); ok {
			t.addVar(x.info.Defs[id].(*types.Var), span{})
		} else {
			t.add(open, 0)
		}
		return t.run()
	})
}

// closes returns the uses of a handle that select its Close method.
func (x *Program) closes(open cursor) []cursor {
	type question struct{ closed cursor }
	return memo(x, question{open}, func() []cursor {
		return slices.DeleteFunc(slices.Clone(x.handle(open).ends), func(c cursor) bool {
			sel, ok := c.Parent().Node().(*ast.SelectorExpr)
			return !ok || sel.Sel.Name != "Close"
		})
	})
}

// closesInTurn reports whether a Close cannot come during the copy.
func (f *sentFile) closesInTurn(handle *trail, c cursor) bool {
	fn, _ := home(c)
	copier, _ := home(f.copy)
	call := c.Parent().Parent()
	return kindOf(call) != edge.GoStmt_Call && (fn == copier && kindOf(c.Parent()) == edge.CallExpr_Fun || handle.isSettled(call))
}

// writes returns the calls that write through the handle that w gives, and whether that may go back in the file.
func (f *sentFile) writes(w cursor) (writes []cursor, rewinds bool) {
	if _, returnsHandle := f.typeAt(w).(*types.Tuple); !returnsHandle && is[*ast.CallExpr](w) {
		return nil, false
	}
	for _, c := range f.handle(w).ends {
		switch parent := c.Parent().Node().(type) {
		case *ast.SelectorExpr:
			name := parent.Sel.Name
			if rewinds = rewinds || name == "Seek" || name == "WriteAt" || name == "Fd"; slices.Contains(writingMethods, name) {
				writes = append(writes, c.Parent().Parent())
			}
		case *ast.CallExpr:
			_, i := c.ParentEdge()
			if as := f.parameterType(c.Parent(), i); hasMethod(as, "Write") || hasMethod(as, "WriteAt") {
				writes, rewinds = append(writes, c.Parent()), rewinds || hasMethod(as, "WriteAt")
			}
		}
	}
	return writes, rewinds
}

func (f *sentFile) rewinds(w cursor) bool {
	_, rewinds := f.writes(w)
	return rewinds
}

// checkWriter looks at what a call, and any handle that it returns, does to the source.
func (f *sentFile) checkWriter(w cursor, how opening) {
	writes, rewinds := f.writes(w)
	if rewinds = rewinds || how == inPlace || w == f.open; w != f.open && how == truncates {
		writes = append(writes, w)
	}
	copier, _ := home(f.copy)
	for _, c := range writes {
		fn, _ := home(c)
		switch {
		case f.precedes(c, f.copies, 0):
			if w != f.open && !f.precedes(c, f.opens, 0) {
				f.risks |= remedy.Written // its size may have been taken by then
			}
		case how != appends && (rewinds || fn == copier):
			at := f.in.Fset.Position(c.Node().Pos())
			f.overwritten = remedy.Overwritten.Of(fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line))
			fallthrough
		default:
			f.risks |= remedy.Written
		}
	}
}

var writingMethods = []string{"Write", "WriteAt", "WriteString", "ReadFrom", "Truncate", "Flush", "Fd"}

// leadingTo returns c and the calls that lead to it, by their functions.
func (x *Program) leadingTo(c cursor) map[cursor][]cursor {
	if !c.Valid() {
		return nil
	}
	type question struct{ to cursor }
	return memo(x, question{c}, func() map[cursor][]cursor {
		all := map[cursor][]cursor{}
		for todo := []cursor{c}; len(todo) > 0; todo = todo[1:] {
			fn, _ := home(todo[0])
			if all[fn] == nil {
				todo = append(todo, x.mentionsOf(fn)...)
			}
			all[fn] = append(all[fn], todo[0])
		}
		return all
	})
}

// mentionsOf returns the calls of a function and the other places that name it, or the literal that it is.
func (x *Program) mentionsOf(fn cursor) (all []cursor) {
	switch decl := fn.Node().(type) {
	case *ast.FuncLit:
		all = []cursor{fn}
	case *ast.FuncDecl:
		all = slices.Clone(x.callers(x.info.Defs[decl.Name].(*types.Func)))
	}
	for i, c := range all {
		if all[i] = whole(c); kindOf(all[i]) == edge.CallExpr_Fun {
			all[i] = all[i].Parent()
		}
	}
	return all
}

// precedes reports whether c is over before some calls start, each time that the file is opened.
func (f *sentFile) precedes(c cursor, later map[cursor][]cursor, depth int) bool {
	fn, deferred := home(c)
	if _, isCall := c.Node().(*ast.CallExpr); !isCall || deferred || kindOf(c) == edge.GoStmt_Call || depth > maxDepth {
		return false
	}
	if later[fn] == nil || f.opens[fn] == nil {
		callers := f.mentionsOf(fn)
		return len(callers) > 0 && !slices.ContainsFunc(callers, func(call cursor) bool { return !f.precedes(call, later, depth+1) })
	}
	return !slices.ContainsFunc(later[fn], func(next cursor) bool {
		for loop := range c.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
			if body := spanOf(loop.Node()); body.Holds(next.Node().Pos()) && !body.Holds(f.opens[fn][0].Node().Pos()) {
				return true
			}
		}
		return c.Node().End() > next.Node().Pos() && (c != next || f.copies[fn] != nil && slices.Contains(f.copies[fn], c))
	})
}

// namesOf returns what the name of the file that a call opens may be: variables, constants, the
// text of other expressions, and the call itself, which stands for the Name of its handle.
func (x *Program) namesOf(open cursor) map[any]bool {
	type question struct{ name cursor }
	return memo(x, question{open}, func() map[any]bool {
		names := map[any]bool{open: true}
		if _, fn := x.asCall(open.Node()); fn.Name() != "CreateTemp" && fn.Name() != "TempFile" {
			x.addNames(names, x.pkgAt(open), open.ChildAt(edge.CallExpr_Args, 0))
		}
		return names
	})
}

func (x *Program) addNames(names map[any]bool, from *pkg, c cursor) {
	e := c.Node().(ast.Expr)
	v, isVar := x.object(e).(*types.Var)
	switch call, fn := x.asCall(e); {
	case !x.together(from, x.pkgAt(c)):
	case x.constant(e) != nil:
		names[x.constant(e).ExactString()] = true
	case fn != nil && fn.FullName() == "(*os.File).Name":
		for _, w := range x.writers {
			if _, returnsHandle := x.typeAt(w).(*types.Tuple); returnsHandle && x.together(from, x.pkgAt(w)) && x.handle(w).has(c.Child(call.Fun)) {
				names[w] = true
			}
		}
	case !isVar:
		names[types.ExprString(e)] = true
	case !names[v]:
		names[v] = true
		for _, value := range x.storedValues(v) {
			x.addNames(names, from, value)
		}
	}
}

// storedValues returns the expressions that are assigned or passed to a variable or field.
func (x *Program) storedValues(v *types.Var) (values []cursor) {
	def, ok := x.defs[v]
	if !ok {
		return nil
	}
	around := append([]cursor{def}, x.uses[v]...)
	if v.Kind() == types.ParamVar {
		around = append(around, x.mentionsOf(funcOf(def))...)
	}
	for _, c := range around {
		if _, isCall := c.Node().(*ast.CallExpr); !isCall {
			c = whole(c).Parent()
		}
		for value := range c.Children() {
			if _, ok := value.Node().(ast.Expr); ok && x.storedIn(value) == v {
				values = append(values, value)
			}
		}
	}
	return values
}
