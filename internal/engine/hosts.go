package engine

import (
	"fmt"
	"go/ast"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/known"
)

// isStd reports whether the pass is on a package of the standard library. With
// no module, as under GOPATH or Bazel, a program's own package may have a path
// such as database/store, so the place of its files decides.
func isStd(pass *analysis.Pass) bool {
	if pass.Module != nil && pass.Module.Path != "" || !known.IsStd(pass.Pkg.Path()) {
		return false
	}
	return len(pass.Files) == 0 || slices.ContainsFunc(pass.Files, func(f *ast.File) bool {
		return inToolchain(pass.Fset.Position(f.Package).Filename)
	})
}

// inToolchain reports whether path is below a GOROOT/src. No host says where that is.
func inToolchain(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if filepath.Base(dir) != "src" {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, "unsafe", "unsafe.go")); err == nil {
			return true
		}
	}
	return false
}

// checkFormat refuses the facts of another zcvet, which a host's cache may hold.
func checkFormat(pass *analysis.Pass) error {
	for _, pkg := range pass.Pkg.Imports() {
		if fact := new(facts.Fact); pass.ImportPackageFact(pkg, fact) && fact.Format != facts.Format {
			return fmt.Errorf("the facts of %s have format %d, not %d: another zcvet wrote them; clear the cache of the tool that runs zcvet",
				pkg.Path(), fact.Format, facts.Format)
		}
	}
	return nil
}
