package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/project"
)

// configure sets the flags of a from the settings file, but for those that were given.
func configure(a *analysis.Analyzer, parsed *flag.FlagSet) (*project.Project, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	given := map[string]string{}
	parsed.Visit(func(f *flag.Flag) { given[f.Name] = f.Value.String() })
	p, err := project.Open(dir, a)
	for name, value := range given {
		if f := a.Flags.Lookup(name); f != nil && err == nil {
			err = f.Value.Set(value)
		}
	}
	return p, err
}

// openProject configures a, and has c leave out the findings that the project accepts.
func (c *console) openProject(a *analysis.Analyzer, parsed *flag.FlagSet, noBaseline bool) error {
	p, err := configure(a, parsed)
	if err != nil {
		return err
	}
	p.NoBaseline, c.project = noBaseline, p
	return nil
}

func noBaselineFlag(flags *flag.FlagSet) *bool {
	return flags.Bool("no-baseline", false, "also report the findings that the baseline accepts")
}

const baselineUsage = `Usage: zcvet baseline [flags] [PACKAGES]

Baseline accepts today's findings, by writing them to .zcvet-baseline.json at the
module's root. Every host then reports only new ones.
A run on the whole module also drops the entries that accept nothing.`

func runBaseline(args []string, c console) int {
	a := engine.NewLinter(engine.Options{})
	flags, tags := analysisFlags("baseline", a)
	withCopies := flags.Bool("copies", false, "also record the copies that each wrapper spoils, so that a new one is reported")
	if code, ok := c.parse(flags, args, baselineUsage); !ok {
		return code
	}
	p, err := configure(a, flags)
	if err != nil {
		return c.fail(err)
	}
	q := driver.Query{Patterns: flags.Args(), Tags: *tags}
	_, ok := c.analyze(a, q, func(w io.Writer, v display.View, o *driver.Outcome) error {
		if len(o.Errors) > 0 {
			c.printError("zcvet: no baseline was written, since some packages have errors")
			return nil
		}
		updates, err := p.Accept(context.Background(), o, *withCopies)
		for _, u := range updates {
			entries := display.Count(u.Entries, "entry", "entries")
			fmt.Fprintf(w, "%s: %s (%d added, %d removed)\n", display.Safe(v.Path(u.Path)), entries, u.Added, u.Removed)
		}
		return err
	})
	if !ok {
		return exitError
	}
	return exitClean
}
