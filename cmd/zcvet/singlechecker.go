package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/pacer"
)

// runSinglechecker hands the command line to x/tools' driver, which speaks go vet's protocol.
func runSinglechecker(args []string, c console) int {
	if err := prepare(args); err != nil {
		return c.fail(err)
	}
	if slices.Equal(args, []string{"-V=full"}) {
		return c.printToolID()
	}
	a, err := singlecheckerAnalyzer(args)
	if err != nil {
		return c.fail(err)
	}
	flag.CommandLine.Usage = func() { fmt.Fprintln(os.Stderr, seeHelp) }
	singlechecker.Main(a) // it exits
	return exitClean
}

// needsSinglechecker reports whether go vet is calling, or args ask for singlechecker's debugging output.
func needsSinglechecker(args []string) bool {
	_, underVet := vetConfig(args)
	isHandshake := hasFlag(args, "V") || hasFlag(args, "flags") // go vet asks these before it starts
	return underVet || isHandshake || hasFlag(args, "debug")
}

// prepare does what singlechecker leaves undone: it refuses a toolchain that is
// too new, follows a switch of toolchain, and makes -tags work.
func prepare(args []string) error {
	switch _, underVet := vetConfig(args); {
	case hasFlag(args, "V"):
		// go vet asks this once, shows the error, and exports its own version.
		return goenv.Self().CanRead(os.Getenv("GOVERSION"))
	case hasFlag(args, "flags"), underVet:
		return nil // go vet again, which loads the packages itself
	}
	env, err := goenv.Read(context.Background(), "")
	if err != nil {
		return err
	}
	// The environment is the only way to reach singlechecker's go command.
	if tags, ok := flagValue(args, "tags"); ok {
		err = os.Setenv("GOFLAGS", env.GOFLAGS+" -tags="+strings.Join(strings.Fields(tags), ","))
	}
	if env.Switched() {
		// Else it takes the standard library's version from the go on PATH.
		bin := filepath.Join(env.GOROOT, "bin")
		err = errors.Join(err, os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")))
	}
	return errors.Join(err, goenv.Self().CanRead(env.GOVERSION))
}

// singlecheckerAnalyzer returns the analyzer for go vet and -debug. It skips the checks where
// their findings would be dropped or repeated; the facts are made as ever.
func singlecheckerAnalyzer(args []string) (*analysis.Analyzer, error) {
	a := engine.NewLinter(engine.Options{})
	config, underVet := vetConfig(args)
	factsOnly := false
	if underVet {
		// go vet starts a process for each package. Most end before they need a collection, and a few grow large.
		pacer.Start(15, 36<<20)
		var err error
		factsOnly, err = wantsFactsOnly(config, args)
		if err != nil {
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
