package engine_test

import (
	"go/build"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestImportDirections keeps syntax, types and SSA out of the packages that
// work on plain data, and the Pass out of all but the wiring.
func TestImportDirections(t *testing.T) {
	// Beside these, each may import the standard library outside go/.
	allowed := map[string]string{
		"bound":     "",
		"stream":    "",
		"owner":     "go/analysis",
		"ir":        "bound owner stream",
		"cond":      "bound",
		"decl":      "go/*",
		"dispatch":  "bound stream",
		"known":     "ir stream",
		"facts":     "ir",
		"graph":     "bound container/intsets ir known stream",
		"interp":    "bound cond graph ir known stream",
		"wrapper":   "bound cond graph interp ir known stream",
		"httpmodel": "bound cond graph interp ir known stream",
		"confirm":   "bound cond dispatch graph httpmodel interp ir known stream wrapper",
		"check":     "dispatch stream",
		"directive": "go/*",
		"shape":     "go/* ir known",
		"load":      "go/* go/ssa bound directive ir known shape",
		"lower":     "go/* go/ssa bound directive ir known load shape stream decl",
		"misuse":    "go/* go/cfg bound check dispatch known load shape stream syntax",
		"syntax":    "go/* go/ast/edge go/ast/inspector go/types/typeutil ir known shape stream",
		"fix":       "go/* go/analysis go/ast/edge check dispatch fix/body fix/edit fix/effect known shape stream syntax",
	}
	dirs, err := os.ReadDir(".")
	require.NoError(t, err)
	for _, dir := range dirs {
		if !dir.IsDir() || dir.Name() == "testdata" {
			continue
		}
		may, ok := allowed[dir.Name()]
		require.True(t, ok, "say what package %s may import", dir.Name())
		pkg, err := build.ImportDir(dir.Name(), 0)
		require.NoError(t, err)
		for _, path := range pkg.Imports {
			name := strings.TrimPrefix(strings.TrimPrefix(path, "github.com/zcvet/zcvet/internal/engine/"), "golang.org/x/tools/")
			if strings.HasPrefix(path, "go/") && !slices.Contains(strings.Fields(may), path) {
				name = "go/*"
			} else if !strings.Contains(path, ".") {
				continue
			}
			assert.True(t, slices.Contains(strings.Fields(may), name), "%s imports %s", dir.Name(), path)
		}
	}
}
