package fix_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"

	"github.com/zcvet/zcvet/internal/engine"
)

const mendable = `package p

import (
	"io"
	"os"
)

func Copy() {
	src, _ := os.Open("a")
	dst, _ := os.Create("b")
	io.Copy(io.MultiWriter(dst), src)
}
`

// Whatever a driver's ReadFile does, the finding stays.
func TestReadFile(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), []byte("module m\n\ngo 1.22\n"))
	write(t, filepath.Join(dir, "a.go"), []byte(mendable))
	pkgs := load(t, dir)

	for name, test := range map[string]struct {
		readFile   func(string) ([]byte, error)
		fixes      int
		categories []string
	}{
		"reads":   {os.ReadFile, 1, []string{"hidden"}},
		"is nil":  {nil, 1, []string{"hidden"}},
		"fails":   {func(string) ([]byte, error) { return nil, errors.New("gone") }, 0, []string{"hidden"}},
		"changed": {func(string) ([]byte, error) { return []byte("\n" + mendable), nil }, 0, []string{"hidden"}},
		"panics":  {func(string) ([]byte, error) { panic("boom") }, 0, []string{"hidden", "internal"}},
	} {
		t.Run(name, func(t *testing.T) {
			a := engine.New(engine.Options{})
			run := a.Run
			a.Run = func(pass *analysis.Pass) (any, error) {
				pass.ReadFile = test.readFile
				return run(pass)
			}
			graph, err := checker.Analyze([]*analysis.Analyzer{a}, pkgs, nil)
			require.NoError(t, err)
			var categories []string
			for _, d := range graph.Roots[0].Diagnostics {
				categories = append(categories, d.Category)
			}
			require.Equal(t, test.categories, categories)
			assert.Len(t, graph.Roots[0].Diagnostics[0].SuggestedFixes, test.fixes)
		})
	}
}
