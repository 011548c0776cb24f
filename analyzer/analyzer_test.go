package analyzer_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/analyzer"
)

// Result is an alias, so a method that the driver gave it would be public.
func TestResultIsPlainData(t *testing.T) {
	assert.Zero(t, reflect.TypeFor[*analyzer.Result]().NumMethod())
}

func TestAnyDriverGetsFindingsAndVerdicts(t *testing.T) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule}, "../testdata/demo")
	require.NoError(t, err)
	graph, err := checker.Analyze([]*analysis.Analyzer{analyzer.New(analyzer.Options{Checks: "hidden"})}, pkgs, nil)
	require.NoError(t, err)
	result := graph.Roots[0].Result.(*analyzer.Result)
	assert.Len(t, result.Findings, 2)
	verdicts := map[analyzer.Verdict]int{}
	for _, c := range result.Copies {
		verdicts[c.Verdict]++
	}
	assert.Equal(t, map[analyzer.Verdict]int{analyzer.Kernel: 2, analyzer.UserSpace: 3}, verdicts)
}
