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

// A provider supplies package zerocopy to the fixes of a [Module].
type provider struct {
	Module
	edits map[string][]analysis.TextEdit // by import path: those that write the module's copy
	err   error
}

func newProvider(m Module) *provider {
	return &provider{Module: m, edits: map[string][]analysis.TextEdit{}}
}

// pathFor returns the path by which pkg is to import package zerocopy, or "" if there is no place for it.
// That is the one that it has, or the public one if its module uses that, or else the module's own copy.
func (z *provider) pathFor(pkg *types.Package) string {
	root := z.Packages[slices.IndexFunc(z.Packages, func(p ModulePackage) bool { return p.Types == pkg })].Root
	own := path.Join(root.Path, bundle.Dir)
	if i := slices.IndexFunc(pkg.Imports(), shape.IsZeroCopy); i >= 0 && pkg.Imports()[i].Path() != own {
		return pkg.Imports()[i].Path()
	}
	isPublic := func(imported *types.Package) bool { return imported.Path() == known.ZeroCopy }
	usesPublic := func(p ModulePackage) bool { return p.Root == root && slices.ContainsFunc(p.Types.Imports(), isPublic) }
	if slices.ContainsFunc(z.Packages, usesPublic) {
		return known.ZeroCopy
	}
	if _, done := z.edits[own]; done {
		return own
	}
	if root.Dir == "" {
		return ""
	}
	files, err := bundle.Sync(root.Dir, z.ReadFile)
	if err != nil {
		if !errors.Is(err, bundle.ErrOccupied) {
			z.err = err
		}
		return ""
	}
	z.edits[own] = nil
	for _, f := range files {
		z.edits[own] = append(z.edits[own], z.rewrite(f))
	}
	return own
}

// rewrite returns the edit that gives a file its new text. A file that is missing counts as empty.
func (z *provider) rewrite(f bundle.File) analysis.TextEdit {
	file := z.Fset.AddFile(f.Path, -1, len(f.Old))
	if len(f.Old) > 0 {
		// The last line break stays, since the end of a file is on no line.
		file.SetLinesForContent(f.Old)
		f.Old, f.New = bytes.TrimRight(f.Old, "\r\n"), bytes.TrimRight(f.New, "\n")
	}
	return analysis.TextEdit{Pos: file.Pos(0), End: file.Pos(len(f.Old)), NewText: f.New}
}

// addTo gives each fix the files of the copies that it imports.
func (z *provider) addTo(repairs []Repair) {
	done := map[*Fix]bool{nil: true}
	for _, r := range repairs {
		for _, f := range []*Fix{r.Safe, r.Best, r.Unsafe} {
			if done[f] {
				continue
			}
			done[f] = true
			for _, imported := range f.Imports {
				f.TextEdits = append(f.TextEdits, z.edits[imported]...)
			}
		}
	}
}
