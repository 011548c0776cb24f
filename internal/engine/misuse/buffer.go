package misuse

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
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
	for _, call := range c.candidates("CopyBuffer") {
		if c.Model(call) != known.CopyBuffer || len(call.Args) != 3 {
			continue
		}
		buf := call.Args[2]
		switch size := c.length(buf, 0); {
		case size.n == 0:
			c.report(check.Finding{
				At:         c.site(buf),
				Related:    c.note(size.at, "the length is zero here"),
				Message:    fmt.Sprintf("the buffer has length zero (%s), so io.CopyBuffer panics", c.site(size.at)),
				Advice:     "give it a length, not only a capacity",
				Correction: c.fullLength(buf, size.at),
			})
		case size.n > known.DefaultBuffer:
			c.checkDropped(buf, size.n, c.pkg.Copies[call.End()])
		}
	}
}

// checkDropped reports a large buffer if, in every copy of its call, the method of one and the same side takes over and drops it.
func (c *checker) checkDropped(buf ast.Expr, size int64, copies []*stream.Sighting) {
	if len(copies) == 0 {
		return
	}
	side := takerOf(copies[0])
	for _, s := range copies {
		if takerOf(s) != side || !c.dropsBuffer(s) {
			return
		}
	}
	c.report(check.Finding{
		At: c.site(buf),
		Message: fmt.Sprintf("io.CopyBuffer does not use this buffer of %d KiB: "+
			"the %s method of %s takes over, finds no kernel path, and makes one of 32 KiB",
			size>>10, side.Transfer(), copies[0].On(side).Name),
		Advice: "hide that method, as with " + [...]string{"struct{ io.Reader }{src}", "struct{ io.Writer }{dst}"}[side],
	})
}

// hasStdTransfer reports whether a stream has the standard library's WriteTo and ReadFrom.
func hasStdTransfer(s *stream.Stream) bool { return s.Kind.IsFile() || s.Kind == stream.TCP }

// takerOf returns the side whose standard method would take over a copy. io.CopyBuffer asks the source first.
func takerOf(s *stream.Sighting) stream.Side {
	if hasStdTransfer(s.Src) {
		return stream.Source
	}
	return stream.Destination
}

// dropsBuffer reports whether a standard method takes over a copy, only to run io.Copy's own loop.
func (c *checker) dropsBuffer(s *stream.Sighting) bool {
	taker := takerOf(s)
	if !hasStdTransfer(s.On(taker)) || mayTakeBack(s.On(taker.Other())) || s.Small() {
		return false
	}
	if loss := c.Go.Blame(s.Copy); loss != nil && !loss.Needed {
		return false // a wrapper costs the kernel path, and that is the thing to mend
	}
	return c.Go.Simulate(s.Copy).Outcome == dispatch.UserSpace
}

// mayTakeBack reports whether the other end may have a WriteTo or ReadFrom that needs no buffer, as a bytes.Buffer has.
func mayTakeBack(s *stream.Stream) bool {
	switch s.Kind {
	case stream.Limit:
		return false
	case stream.Memory:
		return !s.Masked
	case stream.Wrapper:
		return s.Layer.Transfer != nil
	}
	return !hasStdTransfer(s)
}

// fullLength returns the fix that gives a buffer its whole capacity, or nil. It changes only the call, since others may append to it.
func (c *checker) fullLength(buf, emptied ast.Expr) *check.Correction {
	made, ok := emptied.(*ast.CallExpr) // make([]byte, 0, size)
	if !ok || len(made.Args) != 3 || c.IsZero(made.Args[2]) {
		return nil
	}
	edit := check.Edit{At: c.site(buf)}
	star, isDeref := buf.(*ast.StarExpr)
	switch text := types.ExprString(buf); {
	case buf == emptied:
		edit.At = c.pkg.Site(made.Args[1].Pos(), made.Args[2].Pos())
	case c.Lookup("cap", buf.Pos()) != types.Universe.Lookup("cap"):
		return nil
	case syntax.Is[*ast.Ident](buf):
		edit.Text = fmt.Sprintf("%s[:cap(%[1]s)]", text)
	case isDeref && c.LocalVar(star.X) != nil:
		edit.Text = fmt.Sprintf("(%s)[:cap(%[1]s)]", text)
	default:
		return nil // it would be evaluated twice
	}
	return &check.Correction{Title: "Use the buffer's whole capacity", Edits: []check.Edit{edit}}
}
