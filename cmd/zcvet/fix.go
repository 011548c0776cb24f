package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/zcvet/zcvet/internal/host/builds"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/rewrite"
)

// mended returns an outcome with the repairs that the whole module allows.
func (c console) mended(d *driver.Driver, o *driver.Outcome) (*driver.Outcome, error) {
	if c.project != nil {
		d.Excluded = c.project.Settings.Excludes
	}
	wide := *o
	var err error
	wide.Findings, err = d.Mend(context.Background(), o.Findings)
	return &wide, err
}

// fix applies the fixes that do not conflict, or prints them as a diff. d has analysed q,
// and found the outcome. No file is changed unless the packages still type-check.
func (c console) fix(d *driver.Driver, q driver.Query, outcome *driver.Outcome, diff bool) error {
	p := patch{source: d.Source, before: map[string][]byte{}, edits: map[string][]udiff.Edit{}}
	count := fixCount{findings: len(outcome.Findings)}
	for _, f := range outcome.Findings {
		if f.Fix == nil {
			if f.Unsafe != nil {
				count.unsafe++
			}
			continue
		}
		if err := p.read(f.Fix); err != nil {
			return fmt.Errorf("no file was changed: %w", err)
		}
		count.offered++
		if p.merge(f.Fix) {
			count.applied++
		}
	}
	if err := p.refresh(d); err != nil {
		return err
	}
	after, err := p.apply()
	if err == nil && len(after) > 0 {
		err = c.checkFixed(d, q, outcome, after)
	}
	if err != nil {
		return err
	}
	var changes []rewrite.Change
	for _, file := range slices.Sorted(maps.Keys(after)) {
		changes = append(changes, rewrite.Change{Path: file, Old: p.before[file], New: after[file]})
	}
	if diff {
		err = writeDiff(c.out, changes)
	} else {
		err = rewrite.Apply(changes...)
	}
	if err != nil {
		return err
	}
	count.files = len(after)
	return count.print(c.err, diff)
}

// A fixCount says how -fix has fared.
type fixCount struct {
	findings int
	offered  int // those with a fix
	applied  int // those whose fix conflicts with none before it
	unsafe   int // those with only a fix that the options do not ask for
	files    int // that are changed
}

// print writes the count. It returns an error if some fixes were left out, in singlechecker's words.
func (n fixCount) print(w io.Writer, diff bool) error {
	mended := "mended"
	if diff {
		mended = "to mend"
	}
	tally := fmt.Sprintf("%s %s, %d left", display.Count(n.applied, "finding", "findings"), mended, n.findings-n.applied)
	if n.unsafe > 0 {
		tally += fmt.Sprintf("; -unsafe-fixes would mend %d of those", n.unsafe)
	}
	fmt.Fprintln(w, "zcvet: "+tally)
	switch fixes := display.Count(n.offered, "fix", "fixes"); {
	case n.applied == n.offered:
		return nil
	case diff:
		return fmt.Errorf("%d of %s skipped (e.g. due to conflicts)", n.offered-n.applied, fixes)
	default:
		return fmt.Errorf("applied %d of %s; %s updated. (Re-run the command to apply more.)",
			n.applied, fixes, display.Count(n.files, "file", "files"))
	}
}

// checkFixed returns the first error that the new text of some files brings, to this build or to any other.
func (c console) checkFixed(d *driver.Driver, q driver.Query, before *driver.Outcome, files driver.Overlay) error {
	after, err := c.load(d, q, files)
	if err != nil {
		return err
	}
	for _, e := range after.Errors {
		if !slices.Contains(before.Errors, e) {
			return fmt.Errorf("no file was changed, since the fixed code would not compile, which is a bug in zcvet:\n%w", e)
		}
	}
	err = builds.Check(context.Background(), d.OwnPackages(), q.Tags, files)
	if broken, ok := errors.AsType[*builds.Error](err); ok {
		return fmt.Errorf("no file was changed, since the fixed code would not compile %s:\n%w", broken.Build, err)
	}
	return err
}

func writeDiff(w io.Writer, changes []rewrite.Change) error {
	for _, c := range changes {
		name := display.Safe(c.Path)
		old := name + " (old)"
		if c.Old == nil {
			old = "/dev/null"
		}
		if _, err := io.WriteString(w, udiff.Unified(old, name+" (new)", string(c.Old), string(c.New))); err != nil {
			return err
		}
	}
	return nil
}
