package driver_test

import (
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

func TestAFindingInAnotherPackageIsPlacedAndShownOnce(t *testing.T) {
	const low = "package low\n\nfunc F() {\n\t_ = 1\n\n\t_ = \"here\"\n}\n"
	dir := drivertest.Tree(t, "-- go.mod --\nmodule m\ngo 1.22\n-- low/low.go --\n"+low+
		"-- a/a.go --\npackage a\nimport _ \"m/low\"\n-- b/b.go --\npackage b\nimport _ \"m/low\"\n")
	path, offset := filepath.Join(dir, "low", "low.go"), strings.Index(low, `"here"`)
	g, err := driver.List(t.Context(), driver.Query{Dir: dir, Patterns: []string{"./a", "./b"}}, nil)
	require.NoError(t, err)

	for name, file := range map[string]func(*analysis.Pass) *token.File{
		"imported": func(pass *analysis.Pass) *token.File {
			return pass.Fset.File(pass.Pkg.Imports()[0].Scope().Lookup("F").Pos())
		},
		"added": func(pass *analysis.Pass) *token.File {
			f := pass.Fset.AddFile(path, -1, len(low))
			f.AddLineColumnInfo(offset, path, 6, 6)
			return f
		},
	} {
		o, err := driver.New(&analysis.Analyzer{Run: func(pass *analysis.Pass) (any, error) {
			pos := file(pass).Pos(offset)
			pass.Reportf(pos, "it hides, so the copy in %s is slow", pass.Pkg.Name())
			pass.Reportf(pos, "only %s sees this one", pass.Pkg.Name())
			return &engine.Result{Subjects: []engine.Subject{{Key: "shared"}, {Key: pass.Pkg.Name()}}}, nil
		}}).Analyze(t.Context(), nil, g)
		require.NoError(t, err)
		var messages []string
		for _, f := range o.Findings {
			messages = append(messages, f.Message)
			assert.Equal(t, path, f.File, name)
			assert.Equal(t, driver.Point{Line: 6, Column: 6}, f.Start, name)
		}
		assert.Equal(t, []string{"it hides, so the copy in a is slow", "only a sees this one", "only b sees this one"}, messages, name)
	}
}
