package fix

import (
	"go/ast"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// redirect makes the call at a site go through package zerocopy.
func (p *planner) redirect(at stream.Site) decision {
	around := func(e ast.Expr, wrapper string) *remedy {
		return newRemedy("use zerocopy."+wrapper, edit.Insert(e.Pos(), edit.Expand("$zerocopy."+wrapper+"(")), edit.Insert(e.End(), ")"))
	}
	return p.editAt(redirectCall, at, func(c cursor, _ *file) (r *remedy, no *Refusal) {
		switch call, fn := p.AsCall(c.Node()); {
		case p.Calls(c.Node(), "io", "Copy", "CopyN", "CopyBuffer"):
			r = newRemedy("use zerocopy."+fn.Name(), edit.Replace(call.Fun, edit.Expand("$zerocopy."+fn.Name())))
		case p.Calls(c.Node(), "net/http", "ServeContent", "ServeFile") && len(call.Args) > 1: // not ServeFile(args())
			r = around(call.Args[0], "Reply")
		case p.Calls(c.Node(), "net/http", "FileServer"):
			r = around(call, "Handler")
		default:
			return nil, NoGain.Refuse()
		}
		r.risks.add(p.overwritingAt(at)...)
		return r, nil
	})
}
