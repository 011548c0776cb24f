package engine

import (
	"bytes"
	"errors"
	"go/types"
	"path"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/fix/bundle"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// A Root is the path and the folder of a Go module. It is zero for a package in none.
type Root struct{ Path, Dir string }

// A vendor provides package zerocopy to the fixes of a [Module].
type vendor struct {
	Module
	edits map[string][]analysis.TextEdit // by import path: those that write the module's copy
	err   error
}

func newVendor(m Module) *vendor { return &vendor{Module: m, edits: map[string][]analysis.TextEdit{}} }

// pathFor returns the path by which pkg is to import package zerocopy, or "" if there is no place for it.
// That is the one that it has, or the public one if its module uses that, or else the module's own copy.
func (v *vendor) pathFor(pkg *types.Package) string {
	root := v.Packages[slices.IndexFunc(v.Packages, func(p ModulePackage) bool { return p.Types == pkg })].Root
	own := path.Join(root.Path, bundle.Dir)
	if i := slices.IndexFunc(pkg.Imports(), shape.IsZeroCopy); i >= 0 && pkg.Imports()[i].Path() != own {
		return pkg.Imports()[i].Path()
	}
	isPublic := func(imported *types.Package) bool { return imported.Path() == known.ZeroCopy }
	if slices.ContainsFunc(v.Packages, func(p ModulePackage) bool { return p.Root == root && slices.ContainsFunc(p.Types.Imports(), isPublic) }) {
		return known.ZeroCopy
	}
	if _, done := v.edits[own]; done {
		return own
	}
	if root.Dir == "" {
		return ""
	}
	files, err := bundle.Sync(root.Dir, v.ReadFile)
	if err != nil {
		if !errors.Is(err, bundle.ErrOccupied) {
			v.err = err
		}
		return ""
	}
	v.edits[own] = nil
	for _, f := range files {
		v.edits[own] = append(v.edits[own], v.rewrite(f))
	}
	return own
}

// rewrite returns the edit that gives a file its new text. A file that is missing counts as empty.
func (v *vendor) rewrite(f bundle.File) analysis.TextEdit {
	file := v.Fset.AddFile(f.Path, -1, len(f.Old))
	if len(f.Old) > 0 {
		// The last line break stays, since the end of a file is on no line.
		file.SetLinesForContent(f.Old)
		f.Old, f.New = bytes.TrimRight(f.Old, "\r\n"), bytes.TrimRight(f.New, "\n")
	}
	return analysis.TextEdit{Pos: file.Pos(0), End: file.Pos(len(f.Old)), NewText: f.New}
}

// addTo gives each fix the files of the copies that it imports.
func (v *vendor) addTo(repairs []Repair) {
	done := map[*Fix]bool{nil: true}
	for _, r := range repairs {
		for _, f := range []*Fix{r.Safe, r.Best, r.Unsafe} {
			if done[f] {
				continue
			}
			done[f] = true
			for _, imported := range f.Imports {
				f.TextEdits = append(f.TextEdits, v.edits[imported]...)
			}
		}
	}
}
