package fix

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
)

// Which lines are written, and how.

// prune returns the lines that are needed, or that set what those or a later expression read. It adds to live all that they read.
func prune(lines []line, live state) (kept []line) {
	// The work runs again and again, so a line may need one that follows it.
	for size := -1; size != len(live); {
		size = len(live)
		kept = sift(lines, live, false)
	}
	return kept
}

func sift(lines []line, live state, followed bool) (kept []line) {
	for _, l := range slices.Backward(lines) {
		more := followed || slices.ContainsFunc(kept, func(l line) bool { return l.kind != unlocks })
		keep := l.needed || l.writes.meets(live)
		switch l.kind {
		case condition:
			l.then, l.otherwise = sift(l.then, live, more), sift(l.otherwise, live, more)
			keep = l.needed || len(l.then)+len(l.otherwise) > 0
		case returns:
			keep = more
		case unlocks, unlocksLater:
			kept = slices.Insert(kept, 0, l)
			continue
		case locks:
			if keep = !guardsNothing(l, kept, followed); !keep {
				kept = kept[1:]
			}
		case limits:
			keep = !slices.ContainsFunc(kept, func(later line) bool { return later.room == l.room })
		case awaits:
			l.kind = condition
		case statement:
		}
		if keep {
			kept = slices.Insert(kept, 0, l)
			live.add(l.reads)
		}
	}
	return kept
}

func guardsNothing(lock line, rest []line, followed bool) bool {
	if len(rest) == 0 || rest[0].mutex != lock.mutex {
		return false
	}
	return rest[0].kind == unlocks || rest[0].kind == unlocksLater && len(rest) == 1 && !followed
}

// A printer writes lines as code.
type printer struct {
	*trace
	live     state
	declared map[types.Object]bool
	broken   bool
}

// print returns the code of some pruned lines. It fails if one of them, or a later expression,
// reads a variable of the trace's own that they do not declare, other than the receiver.
func (t *trace) print(lines []line, live state, receiver types.Object) (code, bool) {
	p := &printer{trace: t, live: live, declared: map[types.Object]bool{}}
	text := p.block(lines)
	for read := range live {
		if !t.own.Holds(read.Pos()) || read.Object == receiver {
			continue
		}
		// It may have left the block to which its name was confined.
		hides := live.has(t.lookup(read.Name(), t.own.Pos)) || receiver != nil && read.Name() == receiver.Name()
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
		if l.isInit && i+1 < len(lines) && lines[i+1].kind == condition && !lines[i+1].sharesInit && p.isReadBy(l, lines[i+1]) {
			init = text + "; "
			continue
		}
		if all, init = append(all, text), ""; l.assign == nil {
			continue
		}
		for _, v := range l.declares {
			p.broken, names[v.Name()] = p.broken || names[v.Name()], p.live.has(v)
		}
	}
	return edit.Lines(all...)
}

func (p *printer) isReadBy(init, l line) bool {
	return init.writes.meets(l.reads) || slices.ContainsFunc(slices.Concat(l.then, l.otherwise), func(l line) bool { return p.isReadBy(init, l) })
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

// assignment leaves out the variables that nothing reads any more.
func (p *printer) assignment(l line) code {
	var names []code
	op, used := code(" = "), false
	for _, lhs := range l.assign.Lhs {
		v := p.localVar(lhs)
		if v == nil || !p.live.has(v) {
			names = append(names, "_")
			continue
		}
		if names, used = append(names, code(v.Name())), true; l.assign.Tok == token.DEFINE && !p.declared[v] {
			op, p.declared[v] = " := ", true
		}
	}
	if call, ok := l.assign.Rhs[0].(*ast.CallExpr); ok && !used && len(l.assign.Rhs) == 1 && p.unconvert(call) == call {
		if !p.Info.Types[call.Fun].IsBuiltin() && !types.Identical(p.Info.TypeOf(l.assign.Lhs[len(names)-1]), errorType) {
			return l.text
		}
	}
	return edit.Join(names, ", ") + op + l.text
}

var errorType = types.Universe.Lookup("error").Type()

// isDeclaredIn reports whether n declares obj.
func (x *program) isDeclaredIn(n ast.Node, obj types.Object) bool {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && x.Info.Defs[id] == obj {
			return true
		}
	}
	return false
}
