package fix

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A limit is io.LimitReader(r, n), &io.LimitedReader{R: r, N: n}, or io.CopyN(w, r, n).
type limit struct {
	at   cursor
	r, n cursor
}

func (p *planner) limitAt(c cursor) (limit, bool) {
	switch p.callee(c.Node()) {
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
	if !ok || len(lit.Elts) != 2 || !isStd(p.object(lit.Type), "io", "LimitedReader") {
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
func (p *planner) over(c cursor) (limit, bool) {
	if v, ok := p.definedBy(c); ok {
		_, sole := p.soleStatement(c)
		if !sole || len(p.uses[v]) != 1 || funcOf(p.uses[v][0]) != funcOf(c) {
			return limit{}, false
		}
		if loop, inLoop := loopOf(p.uses[v][0]); inLoop && !spanOf(loop.Node()).holds(v.Pos()) {
			return limit{}, false // it is a budget for all the rounds
		}
		c = p.uses[v][0]
	}
	for outer := range c.Parent().Enclosing((*ast.CallExpr)(nil), (*ast.UnaryExpr)(nil)) {
		l, ok := p.limitAt(outer)
		return l, ok && l.r == c
	}
	return limit{}, false
}

// under is the converse of over.
func (p *planner) under(outer limit) (limit, bool) {
	c := outer.r
	if v := p.localVar(c.Node().(ast.Expr)); v != nil {
		if c, ok := p.valueOf(v); ok {
			outer.r = c
		}
	}
	inner, ok := p.limitAt(outer.r)
	if !ok {
		return inner, false
	}
	again, ok := p.over(inner.at)
	return inner, ok && again.r == c
}

// valueOf returns the expression that a variable is declared with, if it is declared alone.
func (x *index) valueOf(v *types.Var) (cursor, bool) {
	def, ok := x.defs[v]
	if !ok {
		return def, false
	}
	c, _ := def.Parent().LastChild()
	defined, _ := x.definedBy(c)
	_, sole := x.soleStatement(c)
	return c, defined == v && sole
}

// mergeLimits plans to make one limit of all those that lie directly over and under the one that is made at a site.
func (p *planner) mergeLimits(made stream.Site) (*remedy, *refusal) {
	c, ok := p.cursor(made)
	if !ok || !p.isEditable(p.files[made.Source]) {
		return nil, unsafe
	}
	top, ok := p.over(c)
	if !ok {
		return nil, unsafe
	}
	for outer, ok := p.over(top.at); ok && p.callee(top.at.Node()) != "io.CopyN"; outer, ok = p.over(top.at) {
		top = outer
	}
	f := p.files[made.Source]
	r := &remedy{title: "merge the limits", file: f}
	chain := []limit{top} // innermost first
	for inner, ok := p.under(top); ok; inner, ok = p.under(inner) {
		if inner.at != chain[0].r {
			stmt, _ := p.soleStatement(inner.at)
			if !p.canMove(stmt, top) || len(f.comments(spanOf(stmt.Node()))) > 0 {
				return nil, unsafe
			}
			r.edits = append(r.edits, f.deletion(spanOf(stmt.Node())))
		}
		chain, r.removes = slices.Insert(chain, 0, inner), append(r.removes, spanOf(inner.at.Node()))
	}
	if len(chain) == 1 || len(f.comments(spanOf(top.at.Node()))) > 0 || !p.hidesRemainder(top) {
		return nil, unsafe
	}
	size, ok := p.smallest(chain)
	reader := p.quote(chain[0].r.Node(), nil)
	if !ok || !p.canSay(size+reader, top.at.Node().Pos()) {
		return nil, unsafe
	}
	r.edits = append(r.edits, edit{spanOf(top.r.Node()), reader}, edit{spanOf(top.n.Node()), size})
	return r, nil
}

// hidesRemainder reports whether no one can ask a limit how much it has left.
func (p *planner) hidesRemainder(l limit) bool {
	if p.callee(l.at.Node()) == "io.CopyN" || p.isOnlyCopied(l.at, p.Info.TypeOf(l.at.Node().(ast.Expr)), 0, func(types.Type) bool { return true }) {
		return true
	}
	_, fn := p.asCall(l.at.Node())
	return fn != nil && len(p.uses[fn.Pkg().Scope().Lookup("LimitedReader")]) == 0
}

// canMove reports whether the declaration of a limit would mean the same within the limit to.
func (p *planner) canMove(stmt cursor, to limit) bool {
	pos := to.at.Node().Pos()
	next, _ := stmt.NextSibling()
	adjacent := isInList(next) && spanOf(next.Node()).holds(pos) && !contains[*ast.BlockStmt](next.Node())
	if branch, ok := next.Node().(*ast.IfStmt); ok && branch.Init != nil {
		adjacent = spanOf(branch.Init).holds(pos)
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
			obj := p.Info.Uses[n]
			if obj == nil || kindOf(c) == edge.SelectorExpr_Sel && !p.isImported(obj) || kindOf(c) == edge.KeyValueExpr_Key {
				continue
			}
			if kindOf(c) != edge.SelectorExpr_Sel && p.lookup(n.Name, pos) != obj {
				return false
			}
			if v, ok := obj.(*types.Var); ok && !adjacent && (p.localVar(n) == nil || !p.isStable(v)) {
				return false
			}
		case *ast.SelectorExpr:
			if s := p.Info.Selections[n]; s != nil && s.Indirect() && !adjacent {
				return false
			}
		case *ast.CallExpr, *ast.UnaryExpr, *ast.StarExpr, *ast.IndexExpr:
			_, isLimit := p.limitAt(c)
			if _, conversion := p.unconvert(n.(ast.Expr)); !isLimit && conversion == nil && !adjacent {
				return false
			}
		}
	}
	return true
}

// smallest returns the size of the merged limit.
func (p *planner) smallest(chain []limit) (code, bool) {
	top := chain[len(chain)-1]
	want := top.n.Node().(ast.Expr)
	var sizes []string
	reached := true // the outermost limit is the smallest
	for _, l := range chain {
		n := l.n.Node().(ast.Expr)
		size := string(p.quote(n, nil))
		if p.constant(n) == nil && strings.ContainsAny(size, "<>") {
			size = "int64(" + size + ")" // min would make an int of 1<<k
		}
		if !slices.Contains(sizes, size) || p.root(n) == nil {
			sizes = append(sizes, size)
		}
		a, b := p.constant(n), p.constant(want)
		reached = reached && (a != nil && b != nil && constant.Compare(a, token.GEQ, b) || p.root(n) != nil && types.ExprString(n) == types.ExprString(want))
	}
	// CopyN fails with io.EOF if an inner limit stops it short.
	if target := assignedTo(top.at); p.callee(top.at.Node()) == "io.CopyN" && !reached &&
		kindOf(top.at) != edge.ExprStmt_X && (target == nil || types.ExprString(target) != "_") {
		return "", false
	}
	if len(sizes) == 1 {
		return code(sizes[0]), true
	}
	if !slices.ContainsFunc(chain, func(l limit) bool { return contains[*ast.Ident](l.n.Node()) }) {
		value := func(l limit) int64 {
			n, _ := constant.Int64Val(constant.ToInt(p.constant(l.n.Node().(ast.Expr))))
			return n
		}
		return p.quote(slices.MinFunc(chain, func(a, b limit) int { return cmp.Compare(value(a), value(b)) }).n.Node(), nil), true
	}
	pos := top.at.Node().Pos()
	language := p.Info.FileVersions[p.fileAt(pos).File]
	hasMin := (language == "" || version.Compare(language, "go1.21") >= 0) && p.lookup("min", pos) == types.Universe.Lookup("min") && !p.outsiders().declares["min"]
	return code("min(" + strings.Join(sizes, ", ") + ")"), hasMin
}
