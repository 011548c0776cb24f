package driver

import (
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
)

func TestStrip(t *testing.T) {
	for src, want := range map[string]string{
		"func F() int { return 1 } // one\n":                 "func F() int {} \n",
		"//go:build go1.22\n// {\npackage p /* { */":         "//go:build go1.22\n\npackage p /* { */",
		"func F() { _ = `}`; _ = '}'; _ = \"\\\"}\" /*}*/ }": "func F() {}",
		"func F() { _ = '\\''; a / b // }\n}":                "func F() {\n}",
		"func F(...any) interface /**/ { M() } { return 0 }": "func F(...any) interface /**/ { M() } {}",
		"var v = struct{ n int `{` }{1}":                     "var v = struct{ n int `{` }{}",
		"var v = mystruct{1}":                                "var v = mystruct{}",
		"var a = [... ]func(){f, g}\nfunc f() { g() }":       "var a = [... ]func(){f, g}\nfunc f() {}",
		"var a = [...]func(){\nfunc() {}, g}":                "var a = [...]func(){\nfunc() {}, g}",
		"func F() { // unclosed":                             "func F() { // unclosed",
		"var s = \"\\":                                       "var s = \"\\",
	} {
		assert.Equal(t, want, string(strip([]byte(src))))
	}
}

func TestStripKeepsEveryType(t *testing.T) {
	imports := importer.Default()
	declared := func(pkg *build.Package, filter func([]byte) []byte) (all []string) {
		fset := token.NewFileSet()
		var files []*ast.File
		for _, name := range pkg.GoFiles {
			text, err := os.ReadFile(filepath.Join(pkg.Dir, name))
			require.NoError(t, err)
			f, err := parser.ParseFile(fset, name, filter(text), 0)
			require.NoError(t, err)
			files = append(files, f)
		}
		checked, err := (&types.Config{Importer: imports, IgnoreFuncBodies: true}).Check(pkg.ImportPath, fset, files, nil)
		require.NoError(t, err)
		for _, name := range checked.Scope().Names() {
			all = append(all, checked.Scope().Lookup(name).String())
		}
		return all
	}
	for _, path := range []string{"unicode", "unicode/utf8", "go/token", "encoding/hex"} {
		pkg, err := build.Import(path, "", 0)
		require.NoError(t, err)
		assert.Equal(t, declared(pkg, func(text []byte) []byte { return text }), declared(pkg, strip), path)
	}
}
