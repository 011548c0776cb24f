package body

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// A printer writes lines as code.
type printer struct {
	*subject
	live     places
	declared map[types.Object]bool
	broken   bool
}

// print returns the code of some pruned lines. It fails if one of them, or a later expression,
// reads a variable of the subject's own that they do not declare, other than the receiver. That may be nil.
func (s *subject) print(lines []line, live places, receiver *types.Var) (code, bool) {
	p := &printer{subject: s, live: live, declared: map[types.Object]bool{}}
	text := p.block(lines)
	for read := range live {
		if !s.own.Holds(read.Pos()) || read.Object == receiver {
			continue
		}
		// It may have left the block to which its name was confined, and then hide an outer one.
		hidesReceiver := receiver != nil && read.Name() == receiver.Name()
		hides := hidesReceiver || live.Has(s.Lookup(read.Name(), s.own.Pos))
		p.broken = p.broken || !p.declared[read.Object] || hides
	}
	return text, !p.broken
}

func (p *printer) block(lines []line) code {
	var all []code
	var init code
	names := map[string]bool{} // two blocks of the original may have become one
	for i, l := range lines {
		text := p.line(l, init)
		if i+1 < len(lines) && isInitOf(l, lines[i+1]) {
			init = text + "; "
			continue
		}
		all, init = append(all, text), ""
		if l.assign == nil {
			continue
		}
		for _, v := range l.declares {
			p.broken = p.broken || names[v.Name()]
			names[v.Name()] = p.live.Has(v)
		}
	}
	return edit.Lines(all...)
}

// isInitOf reports whether a line can go back into the header of the if that follows it.
func isInitOf(l, next line) bool {
	isIf := next.kind == condition && !next.sharesInit
	return l.isInit && isIf && isReadBy(l, next)
}

func isReadBy(init, l line) bool {
	inBranch := func(l line) bool { return isReadBy(init, l) }
	return init.writes.Meets(l.reads) || slices.ContainsFunc(slices.Concat(l.then, l.otherwise), inBranch)
}

func (p *printer) line(l line, init code) code {
	p.broken = p.broken || l.broken
	switch {
	case l.assign != nil:
		return p.assignment(l)
	case l.kind != condition:
		for _, v := range l.declares {
			p.declared[v] = true
		}
		return l.text
	}
	text := "if " + init + l.text + " {\n" + p.block(l.then) + "\n}"
	switch {
	case len(l.otherwise) == 1 && l.otherwise[0].kind == condition:
		return text + " else " + p.line(l.otherwise[0], "")
	case len(l.otherwise) > 0:
		return text + " else {\n" + p.block(l.otherwise) + "\n}"
	}
	return text
}

// assignment leaves out the variables that nothing reads any more, which would not compile.
func (p *printer) assignment(l line) code {
	var names []code
	op, used := code(" = "), false
	for _, lhs := range l.assign.Lhs {
		v := p.LocalVar(lhs)
		if v == nil || !p.live.Has(v) {
			names = append(names, "_")
			continue
		}
		names, used = append(names, code(v.Name())), true
		if l.assign.Tok == token.DEFINE && !p.declared[v] {
			op, p.declared[v] = " := ", true
		}
	}
	if !used && p.canStandAlone(l.assign) {
		return l.text
	}
	return edit.Join(names, ", ") + op + l.text
}

// canStandAlone reports whether the right side of an assignment is a call that is a statement too, and drops no error unseen.
func (p *printer) canStandAlone(assign *ast.AssignStmt) bool {
	call, ok := assign.Rhs[0].(*ast.CallExpr)
	if !ok || len(assign.Rhs) > 1 {
		return false
	}
	givesError := types.Identical(p.Info.TypeOf(assign.Lhs[len(assign.Lhs)-1]), syntax.ErrorType)
	return !p.IsConversion(call) && p.BuiltIn(call) == "" && !givesError
}
