package engine_test

import (
	"go/ast"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/ir"
)

// TestInternalFault breaks two functions of three, in the summary and in the syntax.
func TestInternalFault(t *testing.T) {
	pkgs := load(t, extract(t, `
-- go.mod --
module faulty
-- p.go --
package p

import ("io"; "net"; "os")

type plain struct{ io.Reader }

func BrokenFirst(c *net.TCPConn) { f, _ := os.Open("big"); io.Copy(c, plain{f}) }
func Sound(c *net.TCPConn)       { f, _ := os.Open("big"); io.Copy(c, plain{f}) }
func BrokenLast(c *net.TCPConn)  { f, _ := os.Open("big"); io.Copy(c, plain{f}) }
`), nil, ".")
	broken := []string{"BrokenFirst", "BrokenLast"}
	check := func(t *testing.T, found []finding, place string) {
		require.Equal(t, []string{"BrokenFirst internal", "Sound hidden"}, brief(found))
		assert.Regexp(t, `^internal error in zcvet \(.+, in `+place+`/\w+\.go:\d+\).*please send`, found[0].inFull())
	}

	t.Run("in a run", func(t *testing.T) {
		program := facts.Merge([]*facts.Fact{factsOf(t, pkgs)[pkgs[0]]})
		unit := program.Unit("faulty")
		for _, name := range broken {
			block := &unit.Func(name).Blocks[0]
			block.Instrs = slices.Insert(block.Instrs, 0, ir.Instr{Op: ir.Not, Dst: 1 << 20, Args: []ir.Reg{1 << 20}})
		}
		got := confirm.Package(program, unit, confirm.AllProofs)
		assert.Len(t, got.Faults, len(broken))
		require.Len(t, got.Sightings, 1)
		assert.Equal(t, "Sound", got.Sightings[0].At.Func)
	})

	t.Run("in the SSA builder", func(t *testing.T) {
		for _, decl := range pkgs[0].Syntax[0].Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && slices.Contains(broken, fn.Name.Name) {
				fn.Body.List = append(fn.Body.List, &ast.BadStmt{From: fn.Body.Rbrace, To: fn.Body.Rbrace})
			}
		}
		check(t, findingsOf(t, run(t, engine.Analyzer, pkgs).Roots), "ssa")
	})

	t.Run("in the choice of functions", func(t *testing.T) {
		for _, decl := range pkgs[0].Syntax[0].Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && slices.Contains(broken, fn.Name.Name) {
				fn.Body.List = []ast.Stmt{&ast.GoStmt{Go: fn.Body.Lbrace}}
			}
		}
		check(t, findingsOf(t, run(t, engine.Analyzer, pkgs).Roots), "(ast|load)")
	})
}
