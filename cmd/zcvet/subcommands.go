package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/lsp"
	"github.com/zcvet/zcvet/internal/host/profile"
	"github.com/zcvet/zcvet/internal/host/report"
)

// Each subcommand returns its exit code.
var subcommands = map[string]func(args []string, c console) int{
	"report":   runReport,
	"explain":  runExplain,
	"profile":  runProfile,
	"baseline": runBaseline,
	"lsp":      runLSP,
}

const reportUsage = `Usage: zcvet report [flags] [PACKAGES]

Report writes a plan for each copy that has lost the kernel path: all that stands
in its way, whose code that is, and who mends it. The other formats list the
findings. It exits 0 when clean, 3 on findings and 1 on errors.`

func runReport(args []string, c console) int {
	a := engine.NewLinter(engine.Options{})
	if hasFlag(args, "profile") {
		a = engine.New(engine.Options{}) // a profile is matched with every copy
	}
	flags, tags := analysisFlags("report", a)
	format := report.Text
	flags.Var(&format, "format", "the output's `format`: text, github or sarif")
	cpuProfile := flags.String("profile", "", "order the findings by their share of the CPU profile in `file`")
	noBaseline := noBaselineFlag(flags)
	if code, ok := c.parse(flags, args, reportUsage); !ok {
		return code
	}
	if err := c.openProject(a, flags, *noBaseline); err != nil {
		return c.fail(err)
	}
	write := format.Write
	if *cpuProfile != "" {
		p, err := profile.Open(*cpuProfile)
		if err != nil {
			return c.fail(err)
		}
		write = func(w io.Writer, v display.View, o *driver.Outcome) error {
			return format.Write(w, v, p.Report(o).Rank(o))
		}
	}
	outcome, ok := c.analyze(a, driver.Query{Patterns: flags.Args(), Tags: *tags}, write)
	switch {
	case !ok:
		return exitError
	case len(outcome.Findings) > 0:
		return exitFindings
	}
	return exitClean
}

const lspUsage = `Usage: zcvet lsp

Lsp is a language server on standard input and output, to run beside gopls. It
takes zcvet's flags from .zcvet.yml, and from the editor's initializationOptions.`

func runLSP(args []string, c console) int {
	flags := flag.NewFlagSet("lsp", flag.ContinueOnError)
	flags.Bool("stdio", false, "accepted, because some editors pass it")
	flags.Int("clientProcessId", 0, "the editor's process `id`; accepted, since the server ends with its input")
	if code, ok := c.parse(flags, args, lspUsage); !ok {
		return code
	}
	if flags.NArg() > 0 {
		return c.fail(errors.New("lsp takes no arguments"))
	}
	if err := lsp.Serve(context.Background(), c.in, c.out, engine.New(engine.Options{})); err != nil {
		return c.fail(err)
	}
	return exitClean
}

// analysisFlags returns the flags of a, and -tags.
func analysisFlags(name string, a *analysis.Analyzer) (flags *flag.FlagSet, tags *string) {
	flags = flag.NewFlagSet(name, flag.ContinueOnError)
	a.Flags.VisitAll(func(f *flag.Flag) { flags.Var(f.Value, f.Name, f.Usage) })
	return flags, flags.String("tags", "", "a comma-separated `list` of build tags")
}

// parse reports whether to go on and, if not, the exit code.
func (c console) parse(flags *flag.FlagSet, args []string, usage string) (code int, ok bool) {
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprintf(c.out, "%s\n\nFlags:\n", usage)
		printFlags(c.out, flags)
		return exitClean, false
	}
	for _, arg := range flags.Args() {
		if err == nil && strings.HasPrefix(arg, "-") && arg != "-" {
			err = fmt.Errorf("flag %s must come before the packages", arg)
		}
	}
	if err != nil {
		return c.fail(fmt.Errorf("%w\nRun \"zcvet %s -help\" for usage", err, flags.Name())), false
	}
	return exitClean, true
}
