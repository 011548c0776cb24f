package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/project"
)

// A console is a command's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
	project  *project.Project // if set, it filters the findings
}

// A printer writes an outcome in some format.
type printer = func(io.Writer, display.View, *driver.Outcome) error

// analyze runs a, writes the outcome, and reports whether all of that went
// well. Packages that compile are written even if others do not.
func (c console) analyze(a *analysis.Analyzer, q driver.Query, write printer) (*driver.Outcome, bool) {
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
	q, err := c.completeQuery(ctx, q)
	if err != nil {
		return nil, err
	}
	stop := c.showProgress(d)
	var outcome *driver.Outcome
	graph, err := driver.List(ctx, q, files)
	if err == nil {
		outcome, err = d.Analyze(ctx, files, graph)
	}
	stop()
	if err != nil {
		return nil, err
	}
	for _, pattern := range graph.Unmatched {
		if slices.Contains(named, pattern) {
			c.printError(fmt.Sprintf("zcvet: warning: %q matched no packages", pattern))
		}
	}
	explained := *outcome
	explained.Cause = graph.LikelyCause(outcome)
	if c.project == nil {
		return &explained, nil
	}
	return c.project.Filter(ctx, &explained)
}

// showProgress keeps a terminal told of the driver's work, until stop is called.
func (c console) showProgress(d *driver.Driver) (stop func()) {
	if !display.IsTerminal(c.err) {
		return func() {}
	}
	progress := display.ShowProgress(c.err)
	d.Progress = progress.Set
	return progress.Stop
}
