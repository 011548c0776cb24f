package lower

import (
	"go/token"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/shape"
)

// Middleware may wrap only some requests. Its tests are kept, so that each route can answer them.

// ask lowers v, which compares x with the constant y, if x is the request's path or method.
func (f *function) ask(v, x, y ssa.Value, op token.Token) bool {
	if _, ok := y.(*ssa.Const); !ok {
		return false
	}
	owner, name := loadedField(x)
	var question ir.Question
	switch url, _ := loadedField(owner); {
	case name == "Method" && isRequest(owner) && op != token.ILLEGAL:
		question = ir.MethodIs
	case name != "Path" || url == nil || !isRequest(url):
		return false
	case op == token.ILLEGAL:
		question = ir.PathStarts
	default:
		question = ir.PathIs
	}
	d := f.compute(v, ir.Ask, f.reg(y))
	if d.N = int32(question); op == token.NEQ {
		f.compute(v, ir.Not, d.Dst)
	}
	return true
}

func (f *function) askEqual(v *ssa.BinOp) bool {
	return (v.Op == token.EQL || v.Op == token.NEQ) && (f.ask(v, v.X, v.Y, v.Op) || f.ask(v, v.Y, v.X, v.Op))
}

func (f *function) askPrefix(instr ssa.CallInstruction, c *callee) bool {
	v, ok := instr.(*ssa.Call)
	return ok && c.ref == ir.Ref{Pkg: "strings", Name: "HasPrefix"} && f.ask(v, v.Call.Args[0], v.Call.Args[1], token.ILLEGAL)
}

// loadedField returns the x and the name of x.name.
func loadedField(v ssa.Value) (x ssa.Value, name string) {
	if load, ok := v.(*ssa.UnOp); ok {
		if field, ok := load.X.(*ssa.FieldAddr); ok {
			return field.X, variableName(field)
		}
	}
	return nil, ""
}

func isRequest(v ssa.Value) bool { return shape.Is(v.Type(), "net/http", "Request") }
