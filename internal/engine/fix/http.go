package fix

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The repairs of what is served and uploaded.

// serveDir serves an http.Dir in place of an os.DirFS.
func (p *planner) serveDir(made stream.Site) (*remedy, *Refusal) {
	c, f, no := p.open(made)
	if no != nil {
		return nil, no
	}
	r := &remedy{risks: risks{Names}}
	r.Title = "serve an http.Dir"
	if p.callee(c.Node()) == "net/http.FileServer" {
		c = p.definition(c.ChildAt(edge.CallExpr_Args, 0))
	}
	name := p.callee(c.Node())
	if name != "net/http.FS" && name != "net/http.FileServerFS" {
		return nil, NotAFolder.Refuse()
	}
	arg := c.ChildAt(edge.CallExpr_Args, 0)
	folder := p.definition(arg)
	if v := p.definedBy(c); p.callee(folder.Node()) != "os.DirFS" || v != nil && !p.isStable(v) {
		return nil, NotAFolder.Refuse()
	}
	dir := edit.Expand("$net/http.Dir($1)", p.quote(folder.Node().(*ast.CallExpr).Args[0], nil))
	if folder != arg {
		r.Edits, dir = append(r.Edits, edit.Replace(folder.Node(), dir)), p.quote(arg.Node(), nil)
	}
	if name == "net/http.FileServerFS" {
		dir = edit.Expand("$net/http.FileServer($1)", dir)
	}
	r.Edits = append(r.Edits, edit.Replace(c.Node(), dir))
	return r, p.localize(r, f)
}

// definition returns the value of c if that is the one use of a variable that takes its type from it, or else c.
func (x *program) definition(c cursor) cursor {
	if v := x.localVar(c.Node().(ast.Expr)); v != nil && len(x.uses[v]) == 1 {
		if value, ok := x.valueOf(v); ok && x.definedBy(value) == v {
			return value
		}
	}
	return c
}

// The statements that set a length: $1 is the file, and $2 what is done with the size of its rest.
const (
	withRest = `if ${info}, ${err} := $1.Stat(); ${err} == nil && ${info}.Mode().IsRegular() {
	if ${offset}, ${err} := $1.Seek(0, $io.SeekCurrent); ${err} == nil && ${info}.Size()-${offset} > 0 {
		$2
	}
}`
	ifFile     = "if ${file osFile}, ${ok} := $1.(*$os.File); ${ok}$2 {\n$3\n}"
	setsHeader = `$1.Header().Set("Content-Length", $strconv.FormatInt(${info}.Size()-${offset}, 10))`
	setsField  = "$1.ContentLength = ${info}.Size() - ${offset}"
)

// setLength gives a reply or a request the length of the file that is its body.
func (p *planner) setLength(s *stream.Sighting) (*remedy, *Refusal) {
	c, f, no := p.open(s.At)
	if no != nil {
		return nil, no
	}
	r := &remedy{risks: risks{Length}}
	r.Title = "set Content-Length"
	call, ok := c.Node().(*ast.CallExpr)
	stmt, inFunc := statementOf(c)
	if !ok || !inFunc || s.Src.Find(changesLength) != nil || s.Dst.Find(changesLength) != nil {
		return nil, UnknownLength.Refuse()
	}
	file, text := edit.Local("file osFile"), code("")
	if s.Dst.Kind == stream.Request {
		i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return p.Info.TypeOf(arg).String() == "*net/http.Request" })
		if i < 0 || !p.isKnownAt(call.Args[i], stmt) || s.Src.Inner != nil {
			return nil, UploadBody.Refuse()
		}
		req := p.quote(call.Args[i], nil)
		r.Title, text = "set ContentLength", edit.Expand(ifFile, req+".Body", "", edit.Expand(withRest, file, edit.Expand(setsField, req)))
	} else {
		if name := p.callee(call); name != "io.Copy" && name != "io.CopyBuffer" || len(call.Args) < 2 || s.Src.Find(func(s *stream.Stream) bool { return s.Kind == stream.Limit }) != nil {
			return nil, UnknownLength.Refuse()
		}
		w, src := call.Args[0], call.Args[1]
		if stmt, ok = p.beforeHeader(stmt, w); !ok || !p.isKnownAt(src, stmt) || !p.isKnownAt(w, stmt) || !hasMethod(p.Info.TypeOf(w), "Header") {
			return nil, UnknownLength.Refuse()
		}
		set := edit.Expand(setsHeader, p.quote(w, nil))
		switch t := p.Info.TypeOf(src); {
		case hasMethod(t, "Stat") && hasMethod(t, "Seek"):
			text = edit.Expand(withRest, p.quote(src, nil), set)
		case types.IsInterface(t) && s.Src.Inner == nil:
			unset := edit.Expand(` && $1.Header().Get("Content-Length") == ""`, p.quote(w, nil))
			text = edit.Expand(ifFile, p.quote(src, nil), unset, edit.Expand(withRest, file, set))
		default:
			return nil, UnknownLength.Refuse()
		}
	}
	if r.Edits, ok = f.InsertBefore(stmt.Node().Pos(), text); !ok {
		return nil, UnknownLength.Refuse()
	}
	return r, p.localize(r, f)
}

// mentionsLength reports whether the function of a copy deals with a Content-Length before it, which the analysis may have lost track of.
func (x *program) mentionsLength(at stream.Site) bool {
	c, ok := x.cursorAt(at)
	if !ok {
		return false
	}
	for n := range ast.Preorder(topOf(c).Node()) {
		e, ok := n.(ast.Expr)
		if ok && e.Pos() < c.Node().Pos() && x.constant(e) != nil && strings.EqualFold(x.constant(e).ExactString(), `"Content-Length"`) {
			return true
		}
	}
	return false
}

func changesLength(s *stream.Stream) bool {
	return s.Layer != nil && (s.Layer.Bounded || s.Layer.Use >= stream.Prefixes)
}

// isKnownAt reports whether e is a variable, a field or a getter of one, which means the same before stmt.
func (x *program) isKnownAt(e ast.Expr, stmt cursor) bool {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 0 && x.receiverOf(call) != nil && hasMethod(x.Info.TypeOf(e), "Header") {
		e = x.receiverOf(call)
	}
	v := x.root(e)
	return v != nil && x.lookup(v.Name(), stmt.Node().Pos()) == v && !slices.ContainsFunc(x.uses[v], func(use cursor) bool {
		return isWritten(use) && span{Pos: stmt.Node().Pos(), End: e.Pos()}.Holds(use.Node().Pos())
	})
}

// beforeHeader returns the statement before which a reply's length must be set: that of
// the copy, or a WriteHeader before it. It fails if the function may write more of the body.
func (x *program) beforeHeader(at cursor, w ast.Expr) (cursor, bool) {
	if _, inLoop := loopOf(at); inLoop {
		return at, false
	}
	first := at
	for c := range funcOf(at).Preorder() {
		e, ok := c.Node().(ast.Expr)
		if !ok || e == w || kindOf(c) == edge.Field_Names || !x.Info.Types[e].IsValue() || types.ExprString(e) != types.ExprString(w) {
			continue
		}
		// Only what lies on a way through the copy matters: its own list of statements, and those around that.
		stmt, _ := statementOf(c)
		if !edit.Of(stmt.Parent().Node()).Holds(at.Node().Pos()) {
			continue
		}
		sel, _ := c.Parent().Node().(*ast.SelectorExpr)
		_, fn := x.asCall(c.Parent().Node())
		switch {
		case sel != nil && sel.Sel.Name == "WriteHeader" && e.Pos() < first.Node().Pos():
			if first = stmt; stmt.Parent() != at.Parent() {
				return at, false
			}
		case sel != nil && strings.HasPrefix(sel.Sel.Name, "Write") && sel.Sel.Name != "WriteHeader":
			return at, false
		case fn != nil && kindOf(c) == edge.CallExpr_Args:
			if !hasMethod(x.takenAs(c), "Header") {
				return at, false
			}
		}
	}
	// What lies between must not move the file's offset, or leave with a length that is not kept.
	for next, _ := first.NextSibling(); first != at && next != at; next, _ = next.NextSibling() {
		if contains[*ast.ReturnStmt](next.Node()) || contains[*ast.CallExpr](next.Node()) {
			return at, false
		}
	}
	return first, true
}
