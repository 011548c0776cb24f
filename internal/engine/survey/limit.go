package survey

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A limit is io.LimitReader(r, n), &io.LimitedReader{R: r, N: n}, or io.CopyN(w, r, n).
type limit struct {
	at   cursor
	r, n cursor
}

func (x *Program) limitAt(c cursor) (limit, bool) {
	switch x.callee(c.Node()) {
	case "io.LimitReader", "io.CopyN":
		if call, ok := c.Node().(*ast.CallExpr); ok && len(call.Args) >= 2 {
			return limit{c, c.ChildAt(edge.CallExpr_Args, len(call.Args)-2), c.ChildAt(edge.CallExpr_Args, len(call.Args)-1)}, true
		}
	}
	address, ok := c.Node().(*ast.UnaryExpr)
	if !ok {
		return limit{}, false
	}
	lit, ok := address.X.(*ast.CompositeLit)
	if !ok || len(lit.Elts) != 2 || !isStd(x.object(lit.Type), "io", "LimitedReader") {
		return limit{}, false
	}
	var values [2]cursor
	for i, name := range []string{"R", "N"} {
		values[i] = c.Child(lit).ChildAt(edge.CompositeLit_Elts, i)
		if pair, ok := lit.Elts[i].(*ast.KeyValueExpr); ok {
			if values[i] = values[i].Child(pair.Value); types.ExprString(pair.Key) != name {
				return limit{}, false
			}
		}
	}
	return limit{c, values[0], values[1]}, true
}

// over returns the limit whose reader is the limit at c, and which alone can read it.
// It may get there by a variable that is used once.
func (x *Program) over(c cursor) (limit, bool) {
	if v, ok := x.definedBy(c); ok {
		_, sole := x.soleStatement(c)
		if !sole || len(x.uses[v]) != 1 || funcOf(x.uses[v][0]) != funcOf(c) {
			return limit{}, false
		}
		if loop, inLoop := loopOf(x.uses[v][0]); inLoop && !spanOf(loop.Node()).Holds(v.Pos()) {
			return limit{}, false // it is a budget for all the rounds
		}
		c = x.uses[v][0]
	}
	for outer := range c.Parent().Enclosing((*ast.CallExpr)(nil), (*ast.UnaryExpr)(nil)) {
		l, ok := x.limitAt(outer)
		return l, ok && l.r == c
	}
	return limit{}, false
}

// under is the converse of over.
func (x *Program) under(outer limit) (limit, bool) {
	c := outer.r
	if v := x.localVar(c.Node().(ast.Expr)); v != nil {
		if c, ok := x.valueOf(v); ok {
			outer.r = c
		}
	}
	inner, ok := x.limitAt(outer.r)
	if !ok {
		return inner, false
	}
	again, ok := x.over(inner.at)
	return inner, ok && again.r == c
}

// valueOf returns the expression that a variable is declared with, if it is declared alone.
func (x *Program) valueOf(v *types.Var) (cursor, bool) {
	def, ok := x.defs[v]
	if !ok {
		return def, false
	}
	c, _ := def.Parent().LastChild()
	defined, _ := x.definedBy(c)
	_, sole := x.soleStatement(c)
	return c, defined == v && sole
}

// MergeLimits implements [remedy.Source]. It makes one limit of all those that lie directly over and under the one that is made at a site.
func (x *Program) MergeLimits(made stream.Site) (*remedy.Remedy, *remedy.Refusal) {
	c, f, no := x.open(made)
	if no != nil {
		return nil, no
	}
	top, ok := x.over(c)
	if !ok {
		return nil, remedy.LimitInUse.Refuse()
	}
	for outer, ok := x.over(top.at); ok && x.callee(top.at.Node()) != "io.CopyN"; outer, ok = x.over(top.at) {
		top = outer
	}
	r := &remedy.Remedy{Title: "merge the limits", File: f.Tok.Name()}
	chain := []limit{top} // innermost first
	for inner, ok := x.under(top); ok; inner, ok = x.under(inner) {
		if inner.at != chain[0].r {
			stmt, _ := x.soleStatement(inner.at)
			if !x.canMove(stmt, top) {
				return nil, remedy.LimitInUse.Refuse()
			}
			r.Edits = append(r.Edits, f.Deletion(spanOf(stmt.Node())))
		}
		chain, r.Removes = slices.Insert(chain, 0, inner), append(r.Removes, spanOf(inner.at.Node()))
	}
	if len(chain) == 1 || !x.hidesRemainder(top) {
		return nil, remedy.LimitInUse.Refuse()
	}
	size, ok := x.smallest(chain)
	reader := x.quote(chain[0].r.Node(), nil)
	if !ok || !f.CanSay(size+reader, top.at.Node().Pos()) {
		return nil, remedy.LimitInUse.Refuse()
	}
	own := []remedy.Edit{put(spanOf(top.r.Node()), reader), put(spanOf(top.n.Node()), size)}
	if call, ok := top.at.Node().(*ast.CallExpr); ok && len(f.comments(spanOf(call))) > 0 {
		// Comments would be out of line with the new arguments, so they move above the statement.
		own = []remedy.Edit{put(between(call.Lparen+1, call.Rparen), reader+", "+size)}
		if len(call.Args) == 3 {
			own[0].Code = x.quote(call.Args[0], nil) + ", " + own[0].Code
		}
	}
	r.Edits = append(r.Edits, own...)
	r.Edits = append(r.Edits, f.rescueComments(top.at, r.Edits)...)
	return r, nil
}

// hidesRemainder reports whether no one can ask a limit how much it has left.
func (x *Program) hidesRemainder(l limit) bool {
	if x.callee(l.at.Node()) == "io.CopyN" || x.isOnlyCopied(l.at, x.info.TypeOf(l.at.Node().(ast.Expr)), 0, func(types.Type) bool { return true }) {
		return true
	}
	_, fn := x.asCall(l.at.Node())
	return fn != nil && !slices.ContainsFunc(x.uses[fn.Pkg().Scope().Lookup("LimitedReader")], func(use cursor) bool {
		return !isInTransfer(use) && x.together(x.pkgAt(l.at), x.pkgAt(use))
	})
}

// canMove reports whether the declaration of a limit would mean the same within the limit to.
func (x *Program) canMove(stmt cursor, to limit) bool {
	pos := to.at.Node().Pos()
	next, _ := stmt.NextSibling()
	adjacent := isInList(next) && spanOf(next.Node()).Holds(pos) && !contains[*ast.BlockStmt](next.Node())
	if branch, ok := next.Node().(*ast.IfStmt); ok && branch.Init != nil {
		adjacent = spanOf(branch.Init).Holds(pos)
	}
	if adjacent {
		for call := range next.Preorder((*ast.CallExpr)(nil), (*ast.UnaryExpr)(nil), (*ast.BinaryExpr)(nil)) {
			_, isTest := call.Node().(*ast.BinaryExpr)
			adjacent = adjacent && call.Node().End() > pos && (!isTest || call.Node().Pos() > pos)
		}
	}
	for c := range stmt.Preorder() {
		switch n := c.Node().(type) {
		case *ast.Ident:
			obj := x.info.Uses[n]
			if obj == nil || kindOf(c) == edge.SelectorExpr_Sel && !x.fileAt(pos).IsImported(obj) || kindOf(c) == edge.KeyValueExpr_Key {
				continue
			}
			if kindOf(c) != edge.SelectorExpr_Sel && x.lookup(n.Name, pos) != obj {
				return false
			}
			if v, ok := obj.(*types.Var); ok && !adjacent && (x.localVar(n) == nil || !x.isStable(v)) {
				return false
			}
		case *ast.SelectorExpr:
			if s := x.info.Selections[n]; s != nil && s.Indirect() && !adjacent {
				return false
			}
		case *ast.CallExpr, *ast.UnaryExpr, *ast.StarExpr, *ast.IndexExpr:
			_, isLimit := x.limitAt(c)
			if _, conversion := x.unconvert(n.(ast.Expr)); !isLimit && conversion == nil && !adjacent {
				return false
			}
		}
	}
	return true
}

// smallest returns the size of the merged limit.
func (x *Program) smallest(chain []limit) (code, bool) {
	top := chain[len(chain)-1]
	want := top.n.Node().(ast.Expr)
	var sizes []string
	reached := true // the outermost limit is the smallest
	for _, l := range chain {
		n := l.n.Node().(ast.Expr)
		size := string(x.quote(n, nil))
		if x.constant(n) == nil && strings.ContainsAny(size, "<>") {
			size = "int64(" + size + ")" // min would make an int of 1<<k
		}
		if !slices.Contains(sizes, size) || x.root(n) == nil {
			sizes = append(sizes, size)
		}
		a, b := x.constant(n), x.constant(want)
		reached = reached && (a != nil && b != nil && constant.Compare(a, token.GEQ, b) || x.root(n) != nil && types.ExprString(n) == types.ExprString(want))
	}
	// CopyN fails with io.EOF if an inner limit stops it short.
	if target := assignedTo(top.at); x.callee(top.at.Node()) == "io.CopyN" && !reached &&
		kindOf(top.at) != edge.ExprStmt_X && (target == nil || types.ExprString(target) != "_") {
		return "", false
	}
	if len(sizes) == 1 {
		return code(sizes[0]), true
	}
	if !slices.ContainsFunc(chain, func(l limit) bool { return contains[*ast.Ident](l.n.Node()) }) {
		value := func(l limit) int64 {
			n, _ := constant.Int64Val(constant.ToInt(x.constant(l.n.Node().(ast.Expr))))
			return n
		}
		return x.quote(slices.MinFunc(chain, func(a, b limit) int { return cmp.Compare(value(a), value(b)) }).n.Node(), nil), true
	}
	return code("min(" + strings.Join(sizes, ", ") + ")"), x.hasMin(top.at.Node().Pos())
}
