// Package lowertest summarises a few lines of source, for the tests of the packages that read summaries.
package lowertest

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/lower"
	"github.com/zcvet/zcvet/internal/engine/owner"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// head is one line, so the declarations start on line 1 too.
const head = `package p; import ("io"; "net"; "net/http"; "os"; "strings"; "sync"; "syscall"; "time");` +
	`var _, _, _, _, _, _, _, _ = io.EOF, net.IPv4len, http.StatusOK, os.Args, strings.Cut, sync.NewCond, syscall.EAGAIN, time.Second;`

var (
	mu       sync.Mutex
	fset     = token.NewFileSet()
	imported = importer.ForCompiler(fset, "gc", nil)
)

// Source returns the text of the file that Check makes.
func Source(decls string) []byte { return []byte(head + decls) }

// Check type-checks a package p with some declarations, which may use the packages that head imports.
func Check(t *testing.T, decls string) *load.Package {
	t.Helper()
	mu.Lock()
	defer mu.Unlock()
	file, err := parser.ParseFile(fset, "p.go", Source(decls), parser.SkipObjectResolution)
	require.NoError(t, err)
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{}, Scopes: map[ast.Node]*types.Scope{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, FileVersions: map[*ast.File]string{},
	}
	pkg, err := (&types.Config{Importer: imported}).Check("example.com/p", fset, []*ast.File{file}, info)
	require.NoError(t, err)
	header := ir.Header{Module: pkg.Path(), Home: owner.Home{Editable: true, Tree: pkg.Path()}}
	return &load.Package{Fset: fset, Files: []*ast.File{file}, Types: pkg, Info: info, Header: header}
}

// Unit returns the summary of the package that Check makes.
func Unit(t *testing.T, decls string) (ir.Program, *ir.Unit) {
	t.Helper()
	input, deps := Check(t, decls), facts.Merge(nil)
	mu.Lock()
	defer mu.Unlock()
	input.Deps = deps
	input.Shapes = shape.NewClassifier(input.Types, input)
	selection := load.Select(input)
	unit, faults := lower.Package(selection)
	require.Empty(t, faults)
	require.NotNil(t, unit)
	return deps.With(input.Types.Path(), selection.Header, selection.Index, func() *ir.Unit { return unit }), unit
}
