package main

import (
	"encoding/json"
	"go/ast"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer"
)

// driven returns the analyzer for singlechecker. It skips the checks where
// their findings would be dropped or repeated; the facts are made as ever.
func driven(args []string) *analysis.Analyzer {
	a := analyzer.New(analyzer.Options{})
	run := a.Run
	a.Run = func(pass *analysis.Pass) (any, error) {
		config, underVet := vetConfig(args)
		// Standalone, the package is also loaded without its tests, which zcvet does not read.
		if underVet && wantsFactsOnly(config) || !underVet && hasTests(pass) {
			return new(analyzer.Result), nil
		}
		return run(pass)
	}
	return a
}

// vetConfig returns the file in which go vet describes one package.
func vetConfig(args []string) (name string, ok bool) {
	name = args[len(args)-1]
	return name, strings.HasSuffix(name, ".cfg")
}

// wantsFactsOnly reports whether go vet runs this on a dependency.
func wantsFactsOnly(name string) bool {
	var config struct{ VetxOnly bool }
	text, err := os.ReadFile(name)
	return err == nil && json.Unmarshal(text, &config) == nil && config.VetxOnly
}

func hasTests(pass *analysis.Pass) bool {
	return slices.ContainsFunc(pass.Files, func(f *ast.File) bool {
		return strings.HasSuffix(pass.Fset.File(f.FileStart).Name(), "_test.go")
	})
}
