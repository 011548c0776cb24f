package body

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
	"github.com/zcvet/zcvet/internal/engine/fix/effect"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/syntax"
)

// standIn reads the Read with some body, around its last call of Read.
func standIn(t *testing.T, body string) (*StandIn, error) {
	t.Helper()
	source := `type conn struct {
			r io.Reader; parts []io.Reader; mu sync.Mutex; peeked []byte; closed, started bool; total, left int64; calls int; last time.Time
		}
		func (c *conn) tally(err error) error { c.calls++; return err }
		func (c *conn) mark(err error) error { if err != nil { c.closed = true }; return err }
		func (c *conn) failed(err error) error { if err == nil { return nil }; c.calls++; return err }
		func (c *conn) add(n int) int64 { c.total += int64(n); return c.total }
		func (c *conn) Read(p []byte) (n int, err error) { ` + body + ` }`
	p := lowertest.Check(t, source)
	parsed := p.Files[0]
	index := syntax.New(p.Info, p.Files)
	r := &Reader{
		Finder: &effect.Finder{Index: index, DiffersByBuild: func(*ast.FuncDecl) bool { return false }},
		File:   &edit.File{File: parsed, Tok: p.Fset.File(parsed.Pos()), Text: lowertest.Source(source), Pkg: p.Types, Index: index},
	}
	decl := parsed.Decls[len(parsed.Decls)-1].(*ast.FuncDecl)
	calls := index.MethodCalls(decl, "Read")
	call := calls[len(calls)-1]
	m := r.Method(decl, stream.Source, call)
	if m == nil {
		return nil, ErrOpaque
	}
	return m.StandIn(code(types.ExprString(index.Receiver(call))), false)
}

var holes = regexp.MustCompile("\x00([^\x00]*)\x00|\x01(\\w+)[^\x01]*\x01")

// oneLine spells code on one line, with the first name of each variable.
func oneLine(c code) string {
	text := holes.ReplaceAllStringFunc(string(c), func(hole string) string {
		if parts := holes.FindStringSubmatch(hole); parts[1] != "" {
			return parts[1] + "."
		}
		return holes.ReplaceAllString(hole, "$2")
	})
	return strings.Join(strings.Fields(text), " ")
}

func TestStandIn(t *testing.T) {
	const read = `n, err = c.r.Read(p); `
	for _, test := range []struct{ name, body, checks, inner, work string }{
		{"passes on", `return c.r.Read(p)`, "", "c.r", ""},
		{"counts", read + `c.total += int64(n); return`, "", "c.r", "c.total += n"},
		{"counts in a defer", `defer func() { c.total += int64(n) }(); return c.r.Read(p)`, "", "c.r", "c.total += n"},
		{"decided tests", read + `switch { case err != nil: c.closed = true; case n > 0: c.total += int64(n) }; return`,
			"", "c.r", "c.total += n"},
		{"idle steps", `c.last = time.Now(); if !c.started { c.started = true }; return c.r.Read(p)`, "", "c.r", ""},
		{"a wrapped error", read + `return n, c.mark(err)`, "", "c.r", ""},
		{"an error that is wrapped out of sight", read + `return n, os.NewSyscallError("read", err)`, "", "c.r", ""},
		{"a tag that is work", read + `switch c.add(n) { case 1: c.closed = true; case 2: c.started = true }; return`,
			"", "c.r", "switch c.add(int(n)) { case 1: c.closed = true; case 2: c.started = true }"},
		{"a deferred count that a return would skip", `defer func() { c.total += int64(n) }(); ` + read + `if c.closed { return }; c.left -= int64(n); return`,
			"if c.closed { return c, nil, nil }", "c.r", "c.left -= n c.total += n"},
		{"a count that is copied on a branch", read + `billed := 0; if c.started { billed = n }; c.total += int64(billed); return`,
			"", "c.r", "billed := 0 if c.started { billed = int(n) } c.total += int64(billed)"},
		{"an error that is counted", read + `return n, c.failed(err)`, "", "c.r", ""},
		{"a retry", `for { ` + read + `if os.IsTimeout(err) && !c.closed { continue }; c.total += int64(n); return }`, "", "c.r", "c.total += n"},
		{"a retry that breaks", `for { ` + read + `if !os.IsTimeout(err) { break } }; c.total += int64(n); return`, "", "c.r", "c.total += n"},
		{"a prefix", `if len(c.peeked) > 0 { return copy(p, c.peeked), nil }; return c.r.Read(p)`,
			"if len(c.peeked) > 0 { return c, nil, nil }", "c.r", ""},
		{"the inner call on a branch", `if !c.closed { return c.r.Read(p) }; return 0, io.EOF`,
			"if c.closed { return c, nil, nil }", "c.r", ""},
		{"each its own lock", `c.mu.Lock(); closed := c.closed; c.mu.Unlock(); if closed { return 0, io.EOF }; ` +
			read + `c.mu.Lock(); c.total += int64(n); c.mu.Unlock(); return`,
			"c.mu.Lock() closed := c.closed c.mu.Unlock() if closed { return c, nil, nil }", "c.r", "c.mu.Lock() c.total += n c.mu.Unlock()"},
		{"a quota", `if c.left <= 0 { return 0, io.EOF }; p = p[:min(int64(len(p)), c.left)]; ` + read + `c.left -= int64(n); return`,
			"", "io.LimitReader(c.r, c.left)", "c.left -= n"},
		{"a quota that sees this call", read + `c.total += int64(n); if c.total >= 100 { return n, io.EOF }; return`,
			"", "io.LimitReader(c.r, 100 - c.total - 1)", "c.total += n"},
	} {
		got, err := standIn(t, test.body)
		require.NoError(t, err, test.name)
		assert.Equal(t, []string{test.checks, test.inner, test.work}, []string{oneLine(got.Checks), oneLine(got.Inner), oneLine(got.Work)}, test.name)
	}
}

func TestTraits(t *testing.T) {
	const read = `n, err = c.r.Read(p); `
	for body, want := range map[string]Traits{
		read + `c.total += int64(n); return`:                                                   {},
		read + `c.calls++; return`:                                                             {MindsPieces: true},
		read + `c.total += int64(n / 512); return`:                                             {MindsPieces: true},
		read + `c.total += 8 * int64(n); c.left = c.left - int64(n); return`:                   {},
		read + `sum := c.total + int64(n); c.total = sum; c.started = n > 0; return`:           {},
		read + `next := c.calls + 1; c.calls = next; return`:                                   {MindsPieces: true, Skips: true},
		read + `print("."); return`:                                                            {MindsPieces: true},
		read + `c.total += c.left; return`:                                                     {MindsPieces: true},
		read + `c.total += int64(n) + c.left; return`:                                          {MindsPieces: true},
		read + `c.left = c.total + int64(n); return`:                                           {MindsPieces: true},
		read + `c.total = 0; c.total += int64(n); return`:                                      {MindsPieces: true},
		read + `c.total += int64(len(p)); return`:                                              {MindsPieces: true},
		read + `c.total += int64(n); if c.total > 100 { c.left -= int64(n) }; return`:          {MindsPieces: true},
		read + `c.closed = c.started; c.started = true; return`:                                {MindsPieces: true, Skips: true},
		read + `if !c.started { c.started = true; os.Getpid() }; return`:                       {Skips: true},
		read + `if !c.started { if c.closed { c.started = true }; c.total += c.left }; return`: {MindsPieces: true, Skips: true},
		read + `c.last = time.Now(); return`:                                                   {Skips: true},
		`if c.total*c.total > 9 { return 0, io.EOF }; ` + read + `c.total += int64(n); return`: {Overshoots: true},
	} {
		got, err := standIn(t, body)
		require.NoError(t, err, body)
		assert.Equal(t, want, Traits{MindsPieces: got.MindsPieces, Skips: got.Skips, Overshoots: got.Overshoots}, body)
	}
}

func TestNoStandIn(t *testing.T) {
	const read = `n, err = c.r.Read(p); `
	for body, want := range map[string]error{
		read + `c.total += int64(p[0]); return`: ErrOpaque,
		read + `time.Sleep(1); return`:          ErrOpaque,
		read + `return n, c.tally(err)`:         ErrOpaque,
		`defer func() { c.add(n) }(); ` + read + `c.mu.Lock(); defer c.mu.Unlock(); return`: ErrOpaque,
		read + `return n, c.mark(nil)`:                                                                 ErrOpaque,
		`n, err = c.parts[c.total/9].Read(p); c.total += int64(n); return`:                             ErrOpaque,
		`r := c.r; if c.total > 9 { r = c.parts[0] }; n, err = r.Read(p); c.total += int64(n); return`: ErrOpaque,
		read + `c.total += int64(n); if c.total > 9 { c.r = c.parts[0] }; return`:                      ErrOpaque,
		read + `return n / 2, err`:                                                                     ErrOpaque,
		`start := time.Now(); ` + read + `c.total += int64(time.Since(start)); return`:                 ErrOpaque,
		`for { ` + read + `if n == 0 { return } }`:                                                     ErrOpaque,
		`for { ` + read + `if c.closed { break } }; return`:                                            ErrOpaque,
		`for { ` + read + `if c.closed { return } }`:                                                   ErrOpaque,
		`c.mu.Lock(); defer c.mu.Unlock(); return c.r.Read(p)`:                                         ErrLockHeld,
	} {
		_, err := standIn(t, body)
		assert.Equal(t, want, err, body)
	}
}
