package main

import (
	"errors"
	"fmt"
	"go/format"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/zcvet/zcvet/internal/engine/fix/bundle"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// A patch is the merged edits of some fixes, by file.
type patch struct {
	source func(path string) ([]byte, error)
	before map[string][]byte // nil for a new file
	edits  map[string][]udiff.Edit
}

// read reads the files that fix edits.
func (p patch) read(fix *driver.Fix) error {
	for _, e := range fix.Edits {
		if p.before[e.File] != nil {
			continue
		}
		text, err := p.source(e.File)
		if err != nil {
			return err
		}
		p.before[e.File] = text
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
