package main

import (
	"flag"
	"fmt"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/vetfmt"
)

// plainOptions are the flags that the command with no subcommand adds to the analyzer's.
type plainOptions struct {
	tags            *string
	fix, diff, json bool
	context         int
	noBaseline      *bool
	profiles        profiles
}

func plainFlags(a *analysis.Analyzer) (*flag.FlagSet, *plainOptions) {
	flags, tags := analysisFlags("zcvet", a)
	o := &plainOptions{tags: tags, noBaseline: noBaselineFlag(flags)}
	flags.BoolVar(&o.fix, "fix", false, "apply the suggested fixes")
	flags.BoolVar(&o.diff, "diff", false, "with -fix, print a unified diff and change no file")
	flags.BoolVar(&o.json, "json", false, "print findings as JSON, and exit 0 unless there is an error")
	flags.IntVar(&o.context, "c", -1, "show each finding's source with this many `lines` around it")
	o.profiles.register(flags)
	return flags, o
}

// runPlain has the flags, JSON and exit codes of singlechecker.
func runPlain(args []string, c console) (code int) {
	a := engine.NewLinter(engine.Options{})
	flags, o := plainFlags(a)
	flags.SetOutput(c.err)
	flags.Usage = func() { fmt.Fprintln(c.err, seeHelp) }
	if flags.Parse(args) != nil {
		return exitUsage
	}
	view, err := newView(c.err)
	if err != nil {
		return c.fail(err)
	}
	if err := c.openProject(a, flags, *o.noBaseline); err != nil {
		return c.fail(err)
	}
	stop, err := o.profiles.start()
	if err != nil {
		return c.fail(err)
	}
	defer func() {
		if err := stop(); err != nil {
			code = c.fail(err)
		}
	}()

	d, q := driver.New(a), driver.Query{Patterns: flags.Args(), Tags: *o.tags}
	outcome, err := c.load(d, q, nil)
	if err != nil {
		return c.fail(err)
	}
	c.printLoadErrors(view, outcome)
	isRead := display.IsTerminal(c.err) // by a person, who is told what -fix would do
	if o.fix || o.json || isRead {
		outcome, err = c.mended(d, outcome)
		if err != nil {
			return c.fail(err)
		}
	}
	switch {
	case o.fix:
		err = c.fix(d, q, outcome, o.diff)
	case o.json:
		err = vetfmt.JSON(c.out, a.Name, outcome)
	case len(outcome.Findings) > 0:
		code, err = exitFindings, vetfmt.Text(c.err, view, outcome, o.context)
		if isRead {
			next := strings.Join(append([]string{"zcvet report"}, reportArgs(flags)...), " ")
			fmt.Fprintf(c.err, "%s. For a plan, run: %s\n", display.Tally(outcome.Findings), view.Paint(display.Bold, next))
		}
	}
	switch {
	case err != nil:
		return c.fail(err)
	case len(outcome.Errors) > 0:
		return exitError
	}
	return code
}

// reportArgs returns the arguments that give zcvet report the same findings.
func reportArgs(flags *flag.FlagSet) (args []string) {
	flags.Visit(func(f *flag.Flag) {
		if engine.Analyzer.Flags.Lookup(f.Name) != nil || f.Name == "tags" || f.Name == "no-baseline" {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	return append(args, flags.Args()...)
}
