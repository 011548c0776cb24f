package misuse

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

func init() {
	register((*checker).buffer, check.Check{
		Name:    "buffer",
		Summary: "the buffer of io.CopyBuffer is empty, or is dropped for a smaller one",
		Default: true,
		Order:   100,
	})
}

// buffer reports an io.CopyBuffer that panics on its buffer, or gains nothing from it.
func (c *checker) buffer() {
	for _, call := range c.calls("CopyBuffer") {
		if c.model(call) != known.CopyBuffer || len(call.Args) != 3 {
			continue
		}
		buf := call.Args[2]
		switch size := c.length(buf, 0); {
		case size.n == 0:
			c.report(check.Finding{
				At: c.site(buf), Related: c.note(size.at, "the length is zero here"), Correction: c.fullLength(buf, size.at),
				Message: fmt.Sprintf("the buffer has length zero (%s), so io.CopyBuffer panics", c.site(size.at)),
				Advice:  "give it a length, not only a capacity",
			})
		case size.n > known.DefaultBuffer:
			if side, ok := c.dropsBuffer(c.Copies[call.End()]); ok {
				c.report(check.Finding{
					At: c.site(buf),
					Message: fmt.Sprintf("io.CopyBuffer does not use this buffer of %d KiB: the %s method of %s takes over, finds no kernel path, and makes one of 32 KiB",
						size.n>>10, side.Transfer(), c.Copies[call.End()][0].On(side).Name),
					Advice: "hide that method, as with " + [...]string{"struct{ io.Reader }{src}", "struct{ io.Writer }{dst}"}[side],
				})
			}
		}
	}
}

// dropsBuffer returns the side whose method takes over every one of the copies, only to run io.Copy's own loop.
func (c *checker) dropsBuffer(copies []*stream.Sighting) (side stream.Side, ok bool) {
	isBare := func(s *stream.Stream) bool { return s.Kind.IsFile() || s.Kind == stream.TCP }
	for i, s := range copies {
		taker := stream.Source
		if !isBare(s.Src) {
			taker = stream.Destination
		}
		other := s.On(taker.Other())
		isPlain := isBare(other) || other.Kind == stream.Limit || other.Kind == stream.Memory && other.Masked ||
			other.Kind == stream.Wrapper && other.Layer.Transfer == nil
		// Where a wrapper costs the kernel path, that is the thing to mend.
		loss := c.Go.Blame(s.Copy)
		isLoss := loss != nil && !loss.Needed
		isTakenOver := isBare(s.On(taker)) && isPlain && c.Go.Simulate(s.Copy).Outcome == dispatch.UserSpace
		disagrees := i > 0 && taker != side
		if !isTakenOver || disagrees || s.Small() || isLoss {
			return 0, false
		}
		side = taker
	}
	return side, len(copies) > 0
}

// A length is that of a slice, with the expression that sets it. It is negative if it is not known.
type length struct {
	n  int64
	at ast.Expr
}

// length returns the length of a slice, or of the one that e points to.
func (c *checker) length(e ast.Expr, depth int) length {
	if depth > maxDepth {
		return length{n: -1}
	}
	return c.common(c.origins(e), func(e ast.Expr) length {
		switch e := e.(type) {
		case *ast.StarExpr:
			return c.length(e.X, depth+1)
		case *ast.UnaryExpr:
			if e.Op == token.AND {
				return c.length(e.X, depth+1)
			}
		case *ast.CompositeLit:
			if _, ok := c.Info.TypeOf(e).Underlying().(*types.Slice); ok && len(e.Elts) == 0 {
				return length{0, e}
			}
		case *ast.SliceExpr:
			t := c.Info.TypeOf(e.X).Underlying()
			if p, ok := t.(*types.Pointer); ok {
				t = p.Elem().Underlying()
			}
			array, isArray := t.(*types.Array)
			switch n, ok := c.constant(e.High); {
			case e.Low != nil && !c.isZero(e.Low):
			case ok:
				return length{n, e}
			case e.High == nil && isArray:
				return length{array.Len(), e}
			case e.High == nil:
				return c.length(e.X, depth+1)
			}
		case *ast.CallExpr:
			if c.builtin(e) == "make" && len(e.Args) > 1 {
				if n, ok := c.constant(e.Args[1]); ok {
					return length{n, e}
				}
			} else if c.role(e) == known.PoolGet {
				pool := c.object(c.receiver(e))
				if _, ok := c.pools[pool]; !ok {
					c.pools[pool] = length{n: -1} // what a Get gave tells nothing when it is put back
					c.pools[pool] = c.pooledLength(pool)
				}
				return c.pools[pool]
			} else if fn := c.callee(e); fn != nil {
				return c.returnedLength(fn, depth+1)
			}
		}
		return length{n: -1}
	})
}

// common returns the length that all of exprs have.
func (c *checker) common(exprs []ast.Expr, lengthOf func(ast.Expr) length) length {
	first := length{n: -1}
	for i, e := range exprs {
		if l := lengthOf(e); i == 0 && l.n >= 0 {
			first = l
		} else if l.n < 0 || l.n != first.n {
			return length{n: -1}
		}
	}
	return first
}

func (c *checker) returnedLength(fn ast.Node, depth int) length {
	return c.common(c.returns(fn), func(e ast.Expr) length { return c.length(e, depth) })
}

// pooledLength returns zero if a pool makes an empty slice or is given one, and otherwise the length that it makes.
func (c *checker) pooledLength(pool types.Object) length {
	var makers []ast.Expr
	for _, id := range c.tree().idents[pool] {
		var name ast.Expr = id
		if sel, ok := c.parent(id).(*ast.SelectorExpr); ok && sel.Sel == id {
			name = sel
		}
		if put := c.method(name); put != nil && c.role(put) == known.PoolPut {
			if l := c.length(put.Args[0], 0); l.n == 0 {
				return l
			}
		} else if put == nil {
			makers = append(makers, c.makers(name)...)
		}
	}
	return c.common(makers, func(e ast.Expr) length {
		if fn := c.function(e); fn != nil {
			return c.returnedLength(fn, 0)
		}
		return length{n: -1}
	})
}

// makers returns what a mention of a pool sets its New to. The mention stands for a pool that is made elsewhere.
func (c *checker) makers(pool ast.Expr) []ast.Expr {
	var value ast.Expr
	switch p := c.parent(pool).(type) {
	case *ast.SelectorExpr:
		if set, ok := c.parent(p).(*ast.AssignStmt); ok && len(set.Lhs) == 1 && set.Lhs[0] == p {
			return set.Rhs
		}
	case *ast.KeyValueExpr:
		value = p.Value
	case *ast.ValueSpec:
		if i := slices.IndexFunc(p.Names, func(id *ast.Ident) bool { return id == pool }); i >= 0 && i < len(p.Values) {
			value = p.Values[i]
		}
	case *ast.AssignStmt:
		if i := slices.Index(p.Lhs, pool); i >= 0 && i < len(p.Rhs) {
			value = p.Rhs[i]
		}
	}
	if value == nil {
		return nil
	}
	if addr, ok := value.(*ast.UnaryExpr); ok {
		value = addr.X
	}
	if lit, ok := value.(*ast.CompositeLit); ok && len(lit.Elts) == 1 {
		if field, ok := lit.Elts[0].(*ast.KeyValueExpr); ok {
			return []ast.Expr{field.Value}
		}
	}
	return []ast.Expr{pool}
}

// fullLength returns the fix that gives a buffer its whole capacity, at the call alone: others may append to it.
func (c *checker) fullLength(buf, emptied ast.Expr) *check.Correction {
	edit := check.Edit{At: c.site(buf)}
	made, isMade := emptied.(*ast.CallExpr)
	_, isVariable := buf.(*ast.Ident)
	star, isDeref := buf.(*ast.StarExpr)
	switch text := types.ExprString(buf); {
	case !isMade || len(made.Args) != 3 || c.isZero(made.Args[2]):
		return nil
	case buf == emptied:
		edit.At = c.Site(made.Args[1].Pos(), made.Args[2].Pos())
	case c.hides("cap", buf):
		return nil
	case isVariable:
		edit.Text = fmt.Sprintf("%s[:cap(%[1]s)]", text)
	case isDeref && isLocal(c.object(star.X)):
		edit.Text = fmt.Sprintf("(%s)[:cap(%[1]s)]", text)
	default:
		return nil
	}
	return &check.Correction{Title: "Use the buffer's whole capacity", Edits: []check.Edit{edit}}
}

// hides reports whether a built-in name means something else at n.
func (c *checker) hides(name string, n ast.Node) bool {
	for file := range c.cursor(n).Enclosing((*ast.File)(nil)) {
		_, obj := c.Info.Scopes[file.Node()].Innermost(n.Pos()).LookupParent(name, n.Pos())
		return obj != types.Universe.Lookup(name)
	}
	return true
}
