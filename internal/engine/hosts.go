package engine

import (
	"fmt"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/owner"
)

// isStd reports whether the pass is on a package of the standard library. With
// no module, as under GOPATH or Bazel, a program's own package may have a path
// such as database/store, so the place of its files decides.
func isStd(pass *analysis.Pass) bool {
	hasModule := pass.Module != nil && pass.Module.Path != ""
	if hasModule || !known.IsStd(pass.Pkg.Path()) {
		return false
	}
	return len(pass.Files) == 0 || slices.ContainsFunc(pass.Files, func(f *ast.File) bool {
		return owner.InToolchain(pass.Fset.Position(f.Package).Filename)
	})
}

// checkFormat refuses the facts of another zcvet, which a host's cache may hold.
func checkFormat(pass *analysis.Pass) error {
	for _, pkg := range pass.Pkg.Imports() {
		if fact := new(facts.Fact); pass.ImportPackageFact(pkg, fact) && fact.Format != facts.Format {
			return fmt.Errorf("the facts of %s have format %d, not %d: another zcvet wrote them; "+
				"clear the cache of the tool that runs zcvet", pkg.Path(), fact.Format, facts.Format)
		}
	}
	return nil
}
