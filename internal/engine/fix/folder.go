package fix

import (
	"go/ast"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// serveDir serves an http.Dir in place of an os.DirFS, whose files package http would wrap. The site is one of
//
//	http.FS(os.DirFS(dir))
//	http.FileServer(http.FS(os.DirFS(dir)))
//	http.FileServerFS(os.DirFS(dir))
//
// where each argument may also come from a variable that has no other use.
func (p *planner) serveDir(made stream.Site) decision {
	return p.editAt(serveDir, made, func(c cursor, f *file) (*remedy, *Refusal) {
		if p.Calls(c.Node(), "net/http", "FileServer") {
			c = p.definition(c.ChildAt(edge.CallExpr_Args, 0))
		}
		if !p.Calls(c.Node(), "net/http", "FS", "FileServerFS") {
			return nil, NotAFolder.Refuse()
		}
		arg := c.ChildAt(edge.CallExpr_Args, 0)
		folder := p.definition(arg)
		// A variable that takes its type from the call would have the type http.Dir, and could hold nothing else.
		isReassigned := p.DefinedBy(c) != nil && !p.IsStable(p.DefinedBy(c))
		if !p.Calls(folder.Node(), "os", "DirFS") || isReassigned {
			return nil, NotAFolder.Refuse()
		}
		r := newRemedy("serve an http.Dir")
		r.risks = risks{Names}
		dir := edit.Expand("$net/http.Dir($1)", f.Quote(folder.Node().(*ast.CallExpr).Args[0]))
		if folder != arg {
			r.Edits = append(r.Edits, edit.Replace(folder.Node(), dir))
			dir = f.Quote(arg.Node())
		}
		if p.Calls(c.Node(), "net/http", "FileServerFS") {
			dir = edit.Expand("$net/http.FileServer($1)", dir)
		}
		r.Edits = append(r.Edits, edit.Replace(c.Node(), dir))
		return r, nil
	})
}

// definition returns the value of c if that is the one use of a variable that takes its type from it, or else c.
func (x *program) definition(c cursor) cursor {
	v := x.LocalVar(c.Node().(ast.Expr))
	if value := x.ValueOf(v); value != nil && len(x.Uses(v)) == 1 && x.DefinedBy(x.At(value)) == v {
		return x.At(value)
	}
	return c
}
