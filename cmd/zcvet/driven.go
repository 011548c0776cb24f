package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/pacer"
)

// driven returns the analyzer for singlechecker. It skips the checks where
// their findings would be dropped or repeated; the facts are made as ever.
func driven(args []string) (*analysis.Analyzer, error) {
	a := engine.New(engine.Options{})
	config, underVet := vetConfig(args)
	if underVet {
		// go vet starts a process for each package. Most end before they need a collection, and a few grow large.
		pacer.Start(15, 36<<20)
	}
	factsOnly := underVet && wantsFactsOnly(config)
	if !factsOnly && !hasFlag(args, "flags") { // a dependency's settings are its own business
		p, err := configure(a, new(flag.FlagSet)) // singlechecker parses the flags later
		if err != nil {
			return nil, err
		}
		p.Wrap()
	}
	run := a.Run
	a.Run = func(pass *analysis.Pass) (any, error) {
		// Standalone, the package is also loaded without its tests, which zcvet does not read.
		if factsOnly || !underVet && hasTests(pass) {
			return new(engine.Result), nil
		}
		return run(pass)
	}
	return a, nil
}

// printToolID answers -V=full. go vet keys its cache on the answer, which so
// covers the settings and baselines as well as this program.
func (c console) printToolID() int {
	p, err := configure(engine.New(engine.Options{}), new(flag.FlagSet))
	if err != nil {
		return c.fail(err)
	}
	digest, err := p.Digest(context.Background())
	if err != nil {
		return c.fail(err)
	}
	build, err := goenv.BuildID()
	if err != nil {
		return c.fail(err)
	}
	fmt.Fprintf(c.out, "zcvet version devel buildID=%x\n", sha256.Sum256([]byte(build+digest)))
	return exitClean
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
