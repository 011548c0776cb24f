package fix

import (
	"go/ast"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// redirect makes the call at a site go through package zerocopy.
func (p *planner) redirect(at stream.Site) (*remedy, *Refusal) {
	c, f, no := p.open(at)
	if no != nil {
		return nil, no
	}
	r := new(remedy)
	call, fn := p.asCall(c.Node())
	around := func(e ast.Expr, wrapper string) {
		r.Title = "use zerocopy." + wrapper
		r.Edits = []edit.Edit{edit.Insert(e.Pos(), edit.Expand("$zerocopy."+wrapper+"(")), edit.Insert(e.End(), ")")}
	}
	switch p.callee(c.Node()) {
	case "io.Copy", "io.CopyN", "io.CopyBuffer":
		r.Title, r.Edits = "use zerocopy."+fn.Name(), []edit.Edit{edit.Replace(call.Fun, edit.Expand("$zerocopy."+fn.Name()))}
	case "net/http.ServeContent", "net/http.ServeFile":
		if len(call.Args) == 1 {
			return nil, NoGain.Refuse()
		}
		around(call.Args[0], "Reply")
	case "net/http.FileServer":
		around(call, "Handler")
	default:
		return nil, NoGain.Refuse()
	}
	r.risks.add(p.overwritingAt(at)...)
	return r, p.localize(r, f)
}
