package main

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/zcvet/zcvet/internal/display"
	"github.com/zcvet/zcvet/internal/driver"
)

// fix applies the fixes that do not conflict, or prints them as a diff.
func (c console) fix(outcome *driver.Outcome, diff bool) error {
	p := patch{before: map[string][]byte{}, edits: map[string][]udiff.Edit{}}
	applied, offered := 0, 0
	for _, f := range outcome.Findings {
		if f.Fix == nil {
			continue
		}
		if err := p.read(f.Fix); err != nil {
			return err
		}
		if p.touchesGenerated(f.Fix) {
			continue
		}
		if offered++; p.merge(f.Fix) {
			applied++
		}
	}
	after, err := p.apply()
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(after)) {
		if diff {
			_, err = fmt.Fprint(c.out, udiff.Unified(file+" (old)", file+" (new)", string(p.before[file]), string(after[file])))
		} else {
			err = os.WriteFile(file, after[file], 0o644)
		}
		if err != nil {
			return err
		}
	}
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

// A patch is the merged edits of some fixes, by file.
type patch struct {
	before map[string][]byte
	edits  map[string][]udiff.Edit
}

// read reads the files that fix edits.
func (p patch) read(fix *driver.Fix) (err error) {
	for _, e := range fix.Edits {
		if p.before[e.File] == nil {
			if p.before[e.File], err = os.ReadFile(e.File); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p patch) touchesGenerated(fix *driver.Fix) bool {
	return slices.ContainsFunc(fix.Edits, func(e driver.Edit) bool {
		f, err := parser.ParseFile(token.NewFileSet(), e.File, p.before[e.File], parser.PackageClauseOnly|parser.ParseComments)
		return err == nil && ast.IsGenerated(f)
	})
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
		if err == nil {
			text, err = format.Source(text)
		}
		if err != nil {
			return nil, fmt.Errorf("fixing %s: %w", file, err)
		}
		after[file] = text
	}
	return after, nil
}
