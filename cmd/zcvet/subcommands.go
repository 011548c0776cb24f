package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/lsp"
	"github.com/zcvet/zcvet/internal/host/profile"
	"github.com/zcvet/zcvet/internal/host/project"
	"github.com/zcvet/zcvet/internal/host/report"
)

// A console is a command's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
	project  *project.Project // if set, it filters the findings
}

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

// analyze runs a, writes the outcome, and reports whether all of that went
// well. Packages that compile are written even if others do not.
func (c console) analyze(a *analysis.Analyzer, q driver.Query, write func(io.Writer, display.View, *driver.Outcome) error) (*driver.Outcome, bool) {
	d := driver.New(a)
	view, err := newView(c.out)
	var outcome *driver.Outcome
	if err == nil {
		outcome, err = c.load(d, q, nil)
	}
	if err == nil {
		outcome, err = c.mended(d, outcome)
	}
	if err == nil {
		err = write(c.out, view, outcome)
	}
	if err != nil {
		c.fail(err)
		return nil, false
	}
	c.printLoadErrors(view, outcome)
	return outcome, len(outcome.Errors) == 0
}

// newView returns a view from the working folder, for what is written to w.
func newView(w io.Writer) (display.View, error) {
	dir, err := os.Getwd()
	return display.View{Dir: dir, Colour: display.WantsColour(w), Texts: driver.NewTexts(nil)}, err
}

// load lists and analyses the packages, as they are with files in place of the disk's.
func (c console) load(d *driver.Driver, q driver.Query, files driver.Overlay) (*driver.Outcome, error) {
	if files != nil {
		c.err = io.Discard // the load of the files as they are has given the warnings
	}
	ctx, named := context.Background(), q.Patterns
	q, err := c.settle(ctx, q)
	if err != nil {
		return nil, err
	}
	graph, outcome, err := c.analyzeWithProgress(ctx, d, q, files)
	if err != nil {
		return nil, err
	}
	for _, pattern := range graph.Unmatched {
		if slices.Contains(named, pattern) {
			c.printError(fmt.Sprintf("zcvet: warning: %q matched no packages", pattern))
		}
	}
	explained := *outcome
	if explained.Cause = graph.LikelyCause(outcome); c.project == nil {
		return &explained, nil
	}
	return c.project.Filter(ctx, &explained)
}

func (c console) analyzeWithProgress(ctx context.Context, d *driver.Driver, q driver.Query, files driver.Overlay) (*driver.Graph, *driver.Outcome, error) {
	if display.IsTerminal(c.err) {
		progress := display.ShowProgress(c.err)
		defer progress.Stop()
		d.Progress = progress.Set
	}
	graph, err := driver.List(ctx, q, files)
	if err != nil {
		return nil, nil, err
	}
	outcome, err := d.Analyze(ctx, files, graph)
	return graph, outcome, err
}
