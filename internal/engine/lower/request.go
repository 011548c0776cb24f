package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// Middleware may wrap only some requests. Its tests are kept, so that each route can answer them.

// askEqual lowers v if it compares the request's path or method with a constant.
func (f *function) askEqual(v *ssa.BinOp) bool {
	x, y := v.X, v.Y
	if isConst(x) {
		x, y = y, x
	}
	isEquality := v.Op == token.EQL || v.Op == token.NEQ
	if !isEquality || !isConst(y) {
		return false
	}
	var holds ir.Reg
	switch {
	case isRequestMethod(x):
		holds = f.ask(v, known.MethodIs, y)
	case isRequestPath(x):
		holds = f.ask(v, known.PathIs, y)
	default:
		return false
	}
	if v.Op == token.NEQ {
		f.compute(v, ir.Not, holds)
	}
	return true
}

// askPath lowers a call if it tests the request's path.
func (f *function) askPath(instr ssa.CallInstruction, c *callee) bool {
	v, ok := instr.(*ssa.Call)
	if !ok || v.Type() != types.Typ[types.Bool] || !slices.ContainsFunc(v.Call.Args, isRequestPath) {
		return false
	}
	if c.ref == known.HasPrefix && isConst(v.Call.Args[1]) {
		f.ask(v, known.PathStarts, v.Call.Args[1])
	} else {
		f.ask(v, known.PathTest, nil)
	}
	return true
}

// noteRewrite records a store to addr if that may be the path or the method of a request.
func (f *function) noteRewrite(addr ssa.Value) {
	field, ok := addr.(*ssa.FieldAddr)
	if !ok {
		return
	}
	name := variableName(field)
	isPath := shape.Is(field.X.Type(), known.URLType) && name == "Path" && !isLocal(field.X)
	isOfRequest := isRequest(field.X) && (name == "Method" || name == "URL")
	if isPath || isOfRequest {
		f.emit(ir.Call, always, 0).Ref = known.Rewrite.Ref()
	}
}

func (f *function) ask(v ssa.Value, question known.Question, text ssa.Value) ir.Reg {
	d := f.compute(v, ir.Call, f.reg(text))
	d.N, d.Ref, d.pos = 1, question.Ref(), token.NoPos
	return d.Dst
}

func isRequestMethod(v ssa.Value) bool {
	request, name := loadedField(v)
	return name == "Method" && isRequest(request)
}

func isRequestPath(v ssa.Value) bool {
	url, name := loadedField(v)
	request, _ := loadedField(url)
	return name == "Path" && request != nil && isRequest(request)
}

// isRequestHeader reports whether v is the header of a request, whose keys have no say in how a reply is sent.
func isRequestHeader(v ssa.Value) bool {
	request, name := loadedField(v)
	return name == "Header" && isRequest(request)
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

func isRequest(v ssa.Value) bool { return shape.Is(v.Type(), known.RequestType) }
