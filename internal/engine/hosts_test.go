package engine_test

import (
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/facts"
)

func TestFactsOfAnotherFormatAreRefused(t *testing.T) {
	pkg := types.NewPackage("m/top", "top")
	pkg.SetImports([]*types.Package{types.NewPackage("m/low", "low")})
	for _, format := range []int{0, facts.Format + 1} {
		_, err := engine.Analyzer.Requires[0].Run(&analysis.Pass{Pkg: pkg, ImportPackageFact: func(_ *types.Package, f analysis.Fact) bool {
			f.(*facts.Fact).Format = format
			return true
		}})
		assert.ErrorContains(t, err, "clear the cache")
	}
}
