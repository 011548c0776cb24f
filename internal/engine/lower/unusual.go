package lower

import (
	goconstant "go/constant"
	"go/token"

	"golang.org/x/tools/go/ssa"

	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A reply that carries a file has the status 200 and a Content-Type. What a
// ResponseWriter does only with other replies is no reason to keep a file from the kernel:
//
//	if w.status >= 400 { w.body = append(w.body, b...) }
//	if w.Header().Get("Content-Type") == "" { sniff(b) }

// isForUnusualReply reports whether b lies on a branch that such a reply does not take.
func isForUnusualReply(b *ssa.BasicBlock) bool {
	for test, held := range comparisonsAbove(b) {
		if holds, ok := ofUsualReply(test); ok && holds != held {
			return true
		}
	}
	return false
}

// ofUsualReply returns the result of a comparison for a reply that carries a file, if that settles it.
func ofUsualReply(test *ssa.BinOp) (holds, ok bool) {
	other, statusOK := test.Y.(*ssa.Const).Value, goconstant.MakeInt64(200)
	switch {
	case other == nil:
	case other.Kind() == goconstant.Int && isStatus(test.X):
		isCode := goconstant.Compare(other, token.GEQ, statusOK) // 0 stands for none yet
		return goconstant.Compare(statusOK, test.Op, other), isCode
	case isText(test.Y, "") && isContentType(test.X):
		return test.Op == token.NEQ, test.Op == token.EQL || test.Op == token.NEQ
	}
	return false, false
}

func isStatus(v ssa.Value) bool {
	if call, ok := v.(*ssa.Call); ok {
		fn := calledFunc(call.Common())
		return fn != nil && known.SoundsLikeStatus(fn.Name())
	}
	return known.SoundsLikeStatus(variableName(v))
}

func isContentType(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	if !ok || calledFunc(call.Common()) == nil || shape.RefOf(calledFunc(call.Common())) != known.HeaderGet {
		return false
	}
	return isText(call.Call.Args[len(call.Call.Args)-1], "Content-Type")
}

func isText(v ssa.Value, want string) bool {
	text, ok := textOf(v)
	return ok && text == want
}
