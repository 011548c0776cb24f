package survey

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// A kernel path wraps its errors, and even those of the other end, in
// *net.OpError or *os.PathError. That is safe if the error is only tested for
// nil or io.EOF, passed to errors.Is, logged, or returned out of sight.

// mindsError reports whether the error of a copy, which is a call or a loop, may meet anything else.
func (x *Program) mindsError(copy cursor) bool {
	type question struct{ cursor }
	return memo(x, question{copy}, func() bool {
		t := x.newTrail(x.pkgAt(copy), false)
		_, isLoop := copy.Node().(*ast.ForStmt)
		for call := range copy.Preorder((*ast.CallExpr)(nil)) {
			if _, fn := x.asCall(call.Node()); call == copy || isLoop && fn != nil && (fn.Name() == "Read" || fn.Name() == "Write") {
				t.addError(call)
			}
		}
		for i := 0; t.hasEnd(i); i++ {
			if !t.allowsError(t.ends[i]) {
				return true
			}
		}
		return false
	})
}

// addError adds the last result of a call, and reports whether that is an error.
func (t *trail) addError(call cursor) bool {
	last, i := t.typeAt(call), only
	if results, ok := last.(*types.Tuple); ok && results.Len() > 0 {
		last, i = results.At(results.Len()-1).Type(), results.Len()-1
	}
	ok := last != nil && types.Implements(last, errorType.Underlying().(*types.Interface))
	if ok {
		t.add(call, i)
	}
	return ok
}

// allowsError reports whether a use of an error, or of its text, is allowed. It adds what that makes of it to the trail.
func (t *trail) allowsError(c cursor) bool {
	isBare := func(e ast.Expr) bool { return t.isNil(e) || t.isEOF(e) }
	switch parent := c.Parent().Node().(type) {
	case *ast.BinaryExpr:
		if parent.Op == token.ADD {
			t.add(c.Parent(), only)
		}
		return parent.Op == token.ADD || isBare(parent.X) || isBare(parent.Y)
	case *ast.SwitchStmt:
		return !slices.ContainsFunc(parent.Body.List, func(clause ast.Stmt) bool {
			return slices.ContainsFunc(clause.(*ast.CaseClause).List, func(e ast.Expr) bool { return !isBare(e) })
		})
	case *ast.SelectorExpr:
		ok := parent.Sel.Name == "Error" && kindOf(c.Parent()) == edge.CallExpr_Fun
		if ok {
			t.add(c.Parent().Parent(), only)
		}
		return ok
	case *ast.CallExpr:
		_, fn := t.asCall(parent)
		switch {
		case fn == nil:
			_, isContainer := t.typeAt(c).Underlying().(*types.Slice)
			return t.object(parent.Fun) == types.Universe.Lookup("panic") || isContainer && t.info.Types[parent.Fun].IsBuiltin()
		case isStd(fn, "errors", "Is"):
			return parent.Args[0] == c.Node()
		case isStd(fn, "fmt", "Sprint", "Sprintf", "Sprintln"):
			t.add(c.Parent(), only)
			return true
		case isStd(fn, "fmt", "Errorf") || isStd(fn, "errors", "Join", "New") || wrapsRE.MatchString(fn.Name()):
			return t.addError(c.Parent())
		}
		return isLogger(fn) || isStd(fn, "net/http", "Error")
	}
	return false
}

var (
	wrapsRE = regexp.MustCompile(`^(Wrapf?|WithStack|WithMessagef?)$`)
	logsRE  = regexp.MustCompile(`^(?i:f?print|log|trace|debug|info|warn|warning|error|fatal|panic)(f|ln|w|Context)?$`)
)

// isLogger reports whether a function is, by its name or package, one that prints its arguments.
func isLogger(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil || isStd(fn, "fmt", "Errorf") {
		return false
	}
	return logsRE.MatchString(fn.Name()) || strings.HasSuffix(fn.Pkg().Name(), "log") || strings.HasPrefix(fn.Pkg().Name(), "log")
}
