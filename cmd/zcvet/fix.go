package main

import (
	"context"
	"errors"
	"fmt"
	"go/format"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/zcvet/zcvet/internal/engine/fix/bundle"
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
	applied, offered, unsafe := 0, 0, 0
	for _, f := range outcome.Findings {
		if f.Fix == nil {
			if f.Unsafe != nil {
				unsafe++
			}
			continue
		}
		if err := p.read(f.Fix); err != nil {
			return fmt.Errorf("no file was changed: %w", err)
		}
		if offered++; p.merge(f.Fix) {
			applied++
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
	mended := "mended"
	if diff {
		mended = "to mend"
	}
	tally := fmt.Sprintf("%s %s, %d left", display.Count(applied, "finding", "findings"), mended, len(outcome.Findings)-applied)
	if unsafe > 0 {
		tally += fmt.Sprintf("; -unsafe-fixes would mend %d of those", unsafe)
	}
	fmt.Fprintln(c.err, "zcvet: "+tally)
	switch fixes := display.Count(offered, "fix", "fixes"); {
	case applied == offered:
		return nil
	case diff:
		return fmt.Errorf("%d of %s skipped (e.g. due to conflicts)", offered-applied, fixes)
	default:
		return fmt.Errorf("applied %d of %s; %s updated. (Re-run the command to apply more.)",
			applied, fixes, display.Count(len(after), "file", "files"))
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
	var broken *builds.Error
	if err = builds.Check(context.Background(), d.OwnPackages(), q.Tags, files); errors.As(err, &broken) {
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

// A patch is the merged edits of some fixes, by file.
type patch struct {
	source func(path string) ([]byte, error)
	before map[string][]byte // nil for a new file
	edits  map[string][]udiff.Edit
}

// read reads the files that fix edits.
func (p patch) read(fix *driver.Fix) (err error) {
	for _, e := range fix.Edits {
		if p.before[e.File] == nil {
			if p.before[e.File], err = p.source(e.File); err != nil {
				return err
			}
		}
	}
	return nil
}

// refresh adds the files that bring each module's copy of package zerocopy up to date, whether or not a fix needs it.
func (p patch) refresh(d *driver.Driver) error {
	roots := map[string]bool{}
	for _, pkg := range d.OwnPackages() {
		if pkg.Module != nil {
			roots[pkg.Module.Dir] = true
		}
	}
	for root := range roots {
		files, err := bundle.Sync(root, os.ReadFile)
		if err != nil && !errors.Is(err, bundle.ErrOccupied) {
			return err
		}
		if !slices.ContainsFunc(files, func(f bundle.File) bool { return f.Old != nil }) {
			continue
		}
		for _, f := range files {
			p.before[f.Path], p.edits[f.Path] = f.Old, []udiff.Edit{{End: len(f.Old), New: string(f.New)}}
		}
	}
	return nil
}

// merge adds all of a fix, or nothing if it conflicts. Identical edits become one.
func (p patch) merge(fix *driver.Fix) bool {
	byFile := map[string][]udiff.Edit{}
	for _, e := range fix.Edits {
		byFile[e.File] = append(byFile[e.File], udiff.Edit{Start: e.Shown.Start.Offset, End: e.Shown.End.Offset, New: e.Text})
	}
	for file, edits := range byFile {
		udiff.SortEdits(edits)
		merged, ok := udiff.Merge(p.edits[file], edits)
		if !ok {
			return false
		}
		byFile[file] = merged
	}
	maps.Copy(p.edits, byFile)
	return true
}

// apply returns the new text of each changed file.
func (p patch) apply() (driver.Overlay, error) {
	after := driver.Overlay{}
	for file, edits := range p.edits {
		text, err := udiff.ApplyBytes(p.before[file], edits)
		if err == nil && filepath.Ext(file) == ".go" {
			text, err = format.Source(text)
		}
		if err != nil {
			return nil, fmt.Errorf("fixing %s: %w", file, err)
		}
		after[file] = text
	}
	return after, nil
}
