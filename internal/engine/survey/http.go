package survey

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/edit"
	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The repairs of what is served and uploaded.

// Expose implements [remedy.Source]. It makes an unnamed struct that embeds a file's interface embed its syscall.Conn too.
func (x *Program) Expose(made stream.Site) (*remedy.Remedy, *remedy.Refusal) {
	c, f, no := x.open(made)
	if no != nil {
		return nil, no
	}
	top, at := c, spanOf(c.Node())
	if address, ok := c.Node().(*ast.UnaryExpr); ok {
		c = c.Child(address.X)
	}
	no = remedy.Unnamed.Of("the struct")
	lit, ok := c.Node().(*ast.CompositeLit)
	if !ok {
		return nil, no
	}
	fields, ok := lit.Type.(*ast.StructType)
	t := x.info.TypeOf(lit)
	_, path := promotion(t, "Read")
	if !ok || len(path) != 1 || hasMember(t, "Conn") || hasMember(t, "SyscallConn") || hasMember(t, "Write") {
		return nil, no
	}
	var file ast.Expr
	for value := range c.Preorder((*ast.Ident)(nil), (*ast.SelectorExpr)(nil)) {
		if e := value.Node().(ast.Expr); x.storedIn(value) == path[0] && x.root(e) != nil && hasMethod(x.info.TypeOf(e), "SyscallConn") {
			file = e
		}
	}
	// Nothing else may name its type, or put another stream in it.
	if file == nil || slices.ContainsFunc(x.uses[path[0]], func(use cursor) bool { return kindOf(use) != edge.KeyValueExpr_Key }) ||
		!x.goesToInterface(top) {
		return nil, no
	}
	field, value := edit.Code("\n$syscall.Conn"), x.quote(file, nil)
	if !f.CanSay(field, lit.Pos()) {
		return nil, remedy.NameTaken.Refuse()
	}
	if _, keyed := lit.Elts[0].(*ast.KeyValueExpr); keyed {
		value = "Conn: " + value
	}
	last, end := fields.Fields.List[len(fields.Fields.List)-1], lit.Elts[len(lit.Elts)-1].End()
	after := last.End()
	if indent, alone := f.Indent(last.Pos()); !alone {
		field = "; " + field[1:]
	} else if field = "\n" + code(indent) + field[1:]; last.Comment != nil {
		after = last.Comment.End()
	}
	r := &remedy.Remedy{Title: "embed the file's syscall.Conn in the struct", File: f.Tok.Name(), Exposes: at}
	r.Edits = []remedy.Edit{put(between(after, after), field), put(between(end, end), ", "+value)}
	if x.isSecondTry(c, file) {
		r.Risks |= remedy.OnPurpose
	}
	if x.wouldPass(f.pkg, t, "SyscallConn") {
		r.Risks |= remedy.Asserted
	}
	return r, nil
}

// goesToInterface reports whether the type of an expression can change: whether it is taken as an interface, or defines a variable that is set once.
func (x *Program) goesToInterface(c cursor) bool {
	if v, ok := x.definedBy(c); ok && !hasExplicitType(c) {
		return x.isStable(v) && !slices.ContainsFunc(x.uses[v], func(use cursor) bool { return kindOf(use) != edge.SelectorExpr_X && !x.goesToInterface(use) })
	}
	as := x.takenAs(c)
	return as != nil && types.IsInterface(as)
}

// ServeDir implements [remedy.Source]. It serves an http.Dir in place of an os.DirFS.
func (x *Program) ServeDir(made stream.Site) (*remedy.Remedy, *remedy.Refusal) {
	c, f, no := x.open(made)
	if no != nil {
		return nil, no
	}
	r := &remedy.Remedy{Title: "serve an http.Dir", File: f.Tok.Name(), Removes: []span{spanOf(c.Node())}, Risks: remedy.OtherNames}
	if x.callee(c.Node()) == "net/http.FileServer" {
		c = x.definition(c.ChildAt(edge.CallExpr_Args, 0))
	}
	name := x.callee(c.Node())
	if name != "net/http.FS" && name != "net/http.FileServerFS" {
		return nil, remedy.NotAFolder.Refuse()
	}
	arg := c.ChildAt(edge.CallExpr_Args, 0)
	folder := x.definition(arg)
	if v, inferred := x.definedBy(c); x.callee(folder.Node()) != "os.DirFS" || inferred && !hasExplicitType(c) && !x.isStable(v) {
		return nil, remedy.NotAFolder.Refuse()
	}
	dir := edit.Code("$net/http.Dir($1)", x.quote(folder.Node().(*ast.CallExpr).Args[0], nil))
	if !f.CanSay(dir, folder.Node().Pos()) || !f.CanSay(dir, c.Node().Pos()) {
		return nil, remedy.NameTaken.Refuse()
	}
	if folder != arg {
		r.Edits, dir = append(r.Edits, put(spanOf(folder.Node()), dir)), x.quote(arg.Node(), nil)
	}
	if name == "net/http.FileServerFS" {
		dir = edit.Code("$net/http.FileServer($1)", dir)
	}
	r.Edits = append(r.Edits, put(spanOf(c.Node()), dir))
	return r, nil
}

// definition returns the value of c if that is the one use of a variable that takes its type from it, or else c.
func (x *Program) definition(c cursor) cursor {
	if v := x.localVar(c.Node().(ast.Expr)); v != nil && len(x.uses[v]) == 1 {
		if value, ok := x.valueOf(v); ok && !hasExplicitType(value) {
			return value
		}
	}
	return c
}

// The statements that set a length: $1 is the file, and $2 what is done with the size of its rest.
const (
	withRest = `if ${info}, ${err} := $1.Stat(); ${err} == nil && ${info}.Mode().IsRegular() {
	if ${offset}, ${err} := $1.Seek(0, $io.SeekCurrent); ${err} == nil && ${offset} < ${info}.Size() {
		$2
	}
}`
	ifFile     = "if ${file osFile}, ${ok} := $1.(*$os.File); ${ok}$2 {\n$3\n}"
	setsHeader = `$1.Header().Set("Content-Length", $strconv.FormatInt(${info}.Size()-${offset}, 10))`
	setsField  = "$1.ContentLength = ${info}.Size() - ${offset}"
)

// SetLength implements [remedy.Source]. It gives a reply or a request the length of the file that is its body.
func (x *Program) SetLength(s *stream.Sighting) (*remedy.Remedy, *remedy.Refusal) {
	c, f, no := x.open(s.At)
	if no != nil {
		return nil, no
	}
	r := &remedy.Remedy{Title: "set Content-Length", File: f.Tok.Name(), Length: spanOf(c.Node()), Risks: remedy.FixesLength}
	call, ok := c.Node().(*ast.CallExpr)
	stmt, inFunc := statementOf(c)
	if !ok || !inFunc {
		return nil, remedy.UnknownLength.Refuse()
	}
	file, text := remedy.Local("file osFile"), code("")
	if s.Dst.Kind == stream.Request {
		i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return x.info.TypeOf(arg).String() == "*net/http.Request" })
		if i < 0 || !x.isKnownAt(call.Args[i], stmt) || s.Src.Inner != nil {
			return nil, remedy.UploadBody.Refuse()
		}
		req := x.quote(call.Args[i], nil)
		r.Title, text = "set ContentLength", edit.Code(ifFile, req+".Body", "", edit.Code(withRest, file, edit.Code(setsField, req)))
	} else {
		if name := x.callee(call); name != "io.Copy" && name != "io.CopyBuffer" || len(call.Args) < 2 || s.Src.Find(func(s *stream.Stream) bool { return s.Kind == stream.Limit }) != nil {
			return nil, remedy.UnknownLength.Refuse()
		}
		w, src := call.Args[0], call.Args[1]
		if stmt, ok = x.beforeHeader(stmt, w); !ok || !x.isKnownAt(src, stmt) || !x.isKnownAt(w, stmt) || !hasMethod(x.info.TypeOf(w), "Header") {
			return nil, remedy.UnknownLength.Refuse()
		}
		set := edit.Code(setsHeader, x.quote(w, nil))
		switch t := x.info.TypeOf(src); {
		case hasMethod(t, "Stat") && hasMethod(t, "Seek"):
			text = edit.Code(withRest, x.quote(src, nil), set)
		case types.IsInterface(t) && s.Src.Inner == nil:
			unset := edit.Code(` && $1.Header().Get("Content-Length") == ""`, x.quote(w, nil))
			text = edit.Code(ifFile, x.quote(src, nil), unset, edit.Code(withRest, file, set))
		default:
			return nil, remedy.UnknownLength.Refuse()
		}
	}
	pos := stmt.Node().Pos()
	if comments := f.comments(between(max(f.FileStart, pos-1000), pos)); len(comments) > 0 {
		// A comment stays with its statement.
		for _, comment := range slices.Backward(comments) {
			if _, alone := f.Indent(comment.Pos()); !alone || f.Tok.Line(comment.End())+1 != f.Tok.Line(pos) {
				break
			}
			pos = comment.Pos()
		}
	}
	indent, alone := f.Indent(pos)
	if !alone || !f.CanSay(text, stmt.Node().Pos()) {
		return nil, remedy.NameTaken.Refuse()
	}
	r.Edits = []remedy.Edit{put(between(pos, pos), text+"\n"+code(indent))}
	return r, nil
}

// isKnownAt reports whether e is a variable, a field or a getter of one, which means the same before stmt.
func (x *Program) isKnownAt(e ast.Expr, stmt cursor) bool {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 0 && x.receiverOf(call) != nil && hasMethod(x.info.TypeOf(e), "Header") {
		e = x.receiverOf(call)
	}
	v := x.root(e)
	return v != nil && x.lookup(v.Name(), stmt.Node().Pos()) == v && !slices.ContainsFunc(x.uses[v], func(use cursor) bool {
		return isWritten(use) && between(stmt.Node().Pos(), e.Pos()).Holds(use.Node().Pos())
	})
}

// beforeHeader returns the statement before which a reply's length must be set: that of
// the copy, or a WriteHeader before it. It fails if the function may write more of the body.
func (x *Program) beforeHeader(copy cursor, w ast.Expr) (cursor, bool) {
	if _, inLoop := loopOf(copy); inLoop {
		return copy, false
	}
	first := copy
	for c := range funcOf(copy).Preorder() {
		e, ok := c.Node().(ast.Expr)
		if !ok || e == w || kindOf(c) == edge.Field_Names || !x.info.Types[e].IsValue() || types.ExprString(e) != types.ExprString(w) {
			continue
		}
		// Only what lies on a way through the copy matters: its own list of statements, and those around that.
		stmt, _ := statementOf(c)
		if !spanOf(stmt.Parent().Node()).Holds(copy.Node().Pos()) {
			continue
		}
		sel, _ := c.Parent().Node().(*ast.SelectorExpr)
		_, fn := x.asCall(c.Parent().Node())
		switch {
		case sel != nil && sel.Sel.Name == "WriteHeader" && e.Pos() < first.Node().Pos():
			if first = stmt; stmt.Parent() != copy.Parent() {
				return copy, false
			}
		case sel != nil && strings.HasPrefix(sel.Sel.Name, "Write") && sel.Sel.Name != "WriteHeader":
			return copy, false
		case fn != nil && kindOf(c) == edge.CallExpr_Args:
			if _, i := c.ParentEdge(); !hasMethod(x.parameterType(c.Parent(), i), "Header") {
				return copy, false
			}
		}
	}
	// What lies between must not move the file's offset, or leave with a length that is not kept.
	for next, _ := first.NextSibling(); first != copy && next != copy; next, _ = next.NextSibling() {
		if contains[*ast.ReturnStmt](next.Node()) || contains[*ast.CallExpr](next.Node()) {
			return copy, false
		}
	}
	return first, true
}
