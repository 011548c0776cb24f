package fix

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// The statements that set a length.
const (
	// $1 is the file, and $2 what is done with the size of its rest.
	withRest = `if ${info}, ${err} := $1.Stat(); ${err} == nil && ${info}.Mode().IsRegular() {
	if ${offset}, ${err} := $1.Seek(0, $io.SeekCurrent); ${err} == nil && ${info}.Size()-${offset} > 0 {
		$2
	}
}`
	// $1 is a reader, $2 a further condition, and $3 what is done with [asFile].
	ifFile     = "if ${file osFile}, ${ok} := $1.(*$os.File); ${ok}$2 {\n$3\n}"
	setsHeader = `$1.Header().Set("Content-Length", $strconv.FormatInt(${info}.Size()-${offset}, 10))`
	setsField  = "$1.ContentLength = ${info}.Size() - ${offset}"
)

var asFile = edit.Local("file", "osFile")

// setLength gives a reply or a request the length of the file that is its body.
func (p *planner) setLength(s *stream.Sighting) decision {
	return p.editAt(setLength, s.At, func(c cursor, f *file) (*remedy, *Refusal) {
		call, isCall := c.Node().(*ast.CallExpr)
		stmt, inFunc := syntax.StatementOf(c)
		isWholeFile := s.Src.Find(changesLength) == nil && s.Dst.Find(changesLength) == nil
		if !isCall || !inFunc || !isWholeFile {
			return nil, UnknownLength.Refuse()
		}
		if s.Dst.Kind == stream.Request {
			return p.setRequestLength(s, call, stmt, f)
		}
		return p.setReplyLength(s, call, stmt, f)
	})
}

func changesLength(s *stream.Stream) bool {
	return s.Layer != nil && (s.Layer.Bounded || s.Layer.Use >= stream.Prefixes)
}

// setRequestLength sets the length of the request that a call in stmt sends.
func (p *planner) setRequestLength(s *stream.Sighting, call *ast.CallExpr, stmt cursor, f *file) (*remedy, *Refusal) {
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return syntax.IsType(p.Info.TypeOf(arg), "net/http", "Request") })
	if i < 0 || !p.isKnownAt(call.Args[i], stmt) || s.Src.Inner != nil {
		return nil, UploadBody.Refuse()
	}
	req := f.Quote(call.Args[i])
	set := edit.Expand(withRest, asFile, edit.Expand(setsField, req))
	return lengthRemedy("set ContentLength", f, stmt, edit.Expand(ifFile, req+".Body", "", set))
}

// setReplyLength sets the length of the reply that a call in stmt copies to.
func (p *planner) setReplyLength(s *stream.Sighting, call *ast.CallExpr, stmt cursor, f *file) (*remedy, *Refusal) {
	isLimited := s.Src.Find(func(s *stream.Stream) bool { return s.Kind == stream.Limit }) != nil
	if !p.Calls(call, "io", "Copy", "CopyBuffer") || len(call.Args) < 2 || isLimited {
		return nil, UnknownLength.Refuse()
	}
	w, src := call.Args[0], call.Args[1]
	stmt, ok := p.beforeHeader(stmt, w)
	areKnown := p.isKnownAt(src, stmt) && p.isKnownAt(w, stmt)
	if !ok || !areKnown || !syntax.HasMethod(p.Info.TypeOf(w), "Header") {
		return nil, UnknownLength.Refuse()
	}
	const title = "set Content-Length"
	set := edit.Expand(setsHeader, f.Quote(w))
	switch t := p.Info.TypeOf(src); {
	case syntax.HasMethod(t, "Stat") && syntax.HasMethod(t, "Seek"):
		return lengthRemedy(title, f, stmt, edit.Expand(withRest, f.Quote(src), set))
	case types.IsInterface(t) && s.Src.Inner == nil: // other callers may pass something else, and a length with it
		isUnset := edit.Expand(` && $1.Header().Get("Content-Length") == ""`, f.Quote(w))
		return lengthRemedy(title, f, stmt, edit.Expand(ifFile, f.Quote(src), isUnset, edit.Expand(withRest, asFile, set)))
	}
	return nil, UnknownLength.Refuse()
}

// lengthRemedy returns the remedy that puts text before stmt.
func lengthRemedy(title string, f *file, stmt cursor, text code) (*remedy, *Refusal) {
	edits, ok := f.InsertBefore(stmt.Node().Pos(), text)
	if !ok {
		return nil, UnknownLength.Refuse()
	}
	r := newRemedy(title, edits...)
	r.risks = risks{Length}
	return r, nil
}

// mentionsLength reports whether the function of a copy deals with a Content-Length before it, which the analysis may have lost track of.
func (x *program) mentionsLength(at stream.Site) bool {
	c, ok := x.cursorAt(at)
	return ok && syntax.Any(syntax.TopOf(c).Node(), func(e ast.Expr) bool {
		v := x.Constant(e)
		isKey := v != nil && v.Kind() == constant.String && strings.EqualFold(constant.StringVal(v), "Content-Length")
		return isKey && e.Pos() < c.Node().Pos()
	})
}

// isKnownAt reports whether e is a variable, a field or a getter of one such as c.Response(), which means the same before stmt.
func (x *program) isKnownAt(e ast.Expr, stmt cursor) bool {
	if call, ok := e.(*ast.CallExpr); ok && x.Receiver(call) != nil {
		if len(call.Args) == 0 && syntax.HasMethod(x.Info.TypeOf(call), "Header") {
			e = x.Receiver(call)
		}
	}
	v, between := x.Root(e), syntax.Span{Pos: stmt.Node().Pos(), End: e.Pos()}
	isSetBetween := func(use cursor) bool { return syntax.IsWritten(use) && between.Holds(use.Node().Pos()) }
	return v != nil && x.Lookup(v.Name(), between.Pos) == v && !slices.ContainsFunc(x.Uses(v), isSetBetween)
}

// beforeHeader returns the statement before which the length of the reply w must be set: that of
// the copy, or a WriteHeader before it. It fails if the function may write more of the body.
func (x *program) beforeHeader(copying cursor, w ast.Expr) (cursor, bool) {
	if _, inLoop := syntax.LoopOf(copying); inLoop {
		return copying, false
	}
	first := copying
	for _, use := range x.otherMentions(copying, w) {
		stmt, _ := syntax.StatementOf(use)
		method := ""
		if sel, ok := use.Parent().Node().(*ast.SelectorExpr); ok {
			method = sel.Sel.Name
		}
		_, callee := x.AsCall(use.Parent().Node())
		switch {
		case method == "WriteHeader" && use.Node().Pos() < first.Node().Pos():
			if stmt.Parent() != copying.Parent() {
				return copying, false
			}
			first = stmt
		case method != "WriteHeader" && strings.HasPrefix(method, "Write"):
			return copying, false
		case callee != nil && use.ParentEdgeKind() == edge.CallExpr_Args && !syntax.HasMethod(x.TakenAs(use), "Header"):
			return copying, false // it is passed as a mere writer, as to fmt.Fprint
		}
	}
	// What lies between must not move the file's offset, or leave with a length that is not kept.
	for next, _ := first.NextSibling(); first != copying && next != copying; next, _ = next.NextSibling() {
		if syntax.Contains[*ast.ReturnStmt](next.Node()) || syntax.Contains[*ast.CallExpr](next.Node()) {
			return copying, false
		}
	}
	return first, true
}

// otherMentions returns the expressions that are spelt like w, and lie on a way through a statement:
// in its own list of statements, or in one around that.
func (x *program) otherMentions(through cursor, w ast.Expr) (all []cursor) {
	for c := range syntax.FuncOf(through).Preorder() {
		e, ok := c.Node().(ast.Expr)
		if !ok || e == w || !x.Info.Types[e].IsValue() {
			continue
		}
		if stmt, _ := syntax.StatementOf(c); types.ExprString(e) == types.ExprString(w) && stmt.Parent().Contains(through) {
			all = append(all, c)
		}
	}
	return all
}
