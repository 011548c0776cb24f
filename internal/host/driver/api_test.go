package driver

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/gcexportdata"
)

var stdImporter = importer.Default()

// requireSameExportData checks that the API of some files exports just what the whole of them does. It returns the API's names.
func requireSameExportData(t *testing.T, paths []string, texts [][]byte) []string {
	export := func(fset *token.FileSet, files []*ast.File) (*types.Package, []byte) {
		pkg, err := (&types.Config{Importer: stdImporter, IgnoreFuncBodies: true}).Check("p", fset, files, nil)
		require.NoError(t, err)
		var data bytes.Buffer
		require.NoError(t, gcexportdata.Write(&data, token.NewFileSet(), shallow(pkg))) // without positions, since columns differ
		return pkg, data.Bytes()
	}
	fset := token.NewFileSet()
	var whole []*ast.File
	for i, path := range paths {
		f, err := parser.ParseFile(fset, path, texts[i], 0)
		require.NoError(t, err)
		whole = append(whole, f)
	}
	_, want := export(fset, whole)
	api, got := export(fset, parseAPI(fset, paths, texts))
	require.Equal(t, want, got)
	return api.Scope().Names()
}

func TestWhatIsInAnAPI(t *testing.T) {
	for decls, want := range map[string][]string{
		"var V = f(); func f() *t { return &t{table} }; type t struct{ a [2]int }; var table = [...]int{1, 2}": {"V", "f", "t"},

		"var table = [...]int{5: 1}; const N = len(table)":               {"N", "table"},
		"var A = [...]func(){f}; func f() { g() }; func g() {}":          {"A", "f"},
		"const ( a = iota; b; C ); const d = 1":                          {"C", "a", "b"},
		"var a, B = pair(); func pair() (int, u); type u int; var c int": {"B", "a", "pair", "u"},
		"type T[E any] int; func (*T[E]) m() u; type u int; type v int":  {"T", "u"},
		"type T int; type alias = T; func (alias) M()":                   {"T", "alias"},
		"func init() {}; var _ = f; func f(_ int); func G(_ int)":        {"G"},
	} {
		assert.Equal(t, want, requireSameExportData(t, []string{"p.go"}, [][]byte{[]byte("package p; " + decls)}), decls)
	}

	// Each file that is parsed whole may call for another.
	requireSameExportData(t, []string{"a.go", "b.go"}, [][]byte{
		[]byte("package p; var b = [...]int{1, 2, 3}"),
		[]byte("package p; var A = [...]int{len(b): 1}"),
	})
}

func TestAPIsOfRealPackages(t *testing.T) {
	for _, path := range []string{"unicode", "unicode/utf8", "go/token", "encoding/hex"} {
		pkg, err := build.Import(path, "", 0)
		require.NoError(t, err)
		var texts [][]byte
		for _, name := range pkg.GoFiles {
			text, err := os.ReadFile(filepath.Join(pkg.Dir, name))
			require.NoError(t, err)
			texts = append(texts, text)
		}
		requireSameExportData(t, pkg.GoFiles, texts)
	}
}
