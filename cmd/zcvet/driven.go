package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"go/ast"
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
	a := engine.NewLinter(engine.Options{})
	config, underVet := vetConfig(args)
	factsOnly := false
	if underVet {
		// go vet starts a process for each package. Most end before they need a collection, and a few grow large.
		pacer.Start(15, 36<<20)
		var err error
		if factsOnly, err = wantsFactsOnly(config, args); err != nil {
			return nil, err
		}
	}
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
		isDuplicate := !underVet && hasTests(pass)
		if factsOnly || isDuplicate {
			return new(engine.Result), nil
		}
		return run(pass)
	}
	return a, nil
}

// printToolID answers -V=full. go vet keys its cache on the answer, which so
// covers the settings and baselines as well as this program.
func (c console) printToolID() int {
	p, err := configure(engine.NewLinter(engine.Options{}), new(flag.FlagSet))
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

func hasTests(pass *analysis.Pass) bool {
	return slices.ContainsFunc(pass.Files, func(f *ast.File) bool {
		return strings.HasSuffix(pass.Fset.File(f.FileStart).Name(), "_test.go")
	})
}
