package engine

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/fix"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Module is packages of the user's own, type-checked together from source.
type Module struct {
	Fset     *token.FileSet
	Info     *types.Info // of all the packages
	Packages []ModulePackage
	Excluded func(name string) bool            // the files that no fix may edit; nil for none
	ReadFile func(name string) ([]byte, error) // nil for the disk
}

// A ModulePackage is a package of a [Module].
type ModulePackage struct {
	Types *types.Package
	Root  Root
	Files []*ast.File // in the order in which the analyzer had them
	Fixes *Fixes      // of an earlier pass, with any FileSet; nil will do unless it [Fixes.Matters]
	Mend  []int       // the findings to mend, by their index there
}

// Involves returns the packages that hold a finding, its wrappers and its copies, or nil if its check has no fixes that [Mend] could plan.
func (x *Fixes) Involves(i int) []string {
	f := x.findings[i]
	if f == nil {
		return nil
	}
	paths := []string{f.At.Package}
	for _, e := range f.Evidence {
		paths = append(paths, e.At.Package)
		for _, b := range e.Loss.Blockers {
			if paths = append(paths, b.Layer.Made.Package); b.Layer.Layer != nil {
				paths = append(paths, b.Layer.Layer.Package)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// Matters reports whether the package has a copy that a fix could change.
func (x *Fixes) Matters() bool { return len(x.copies) > 0 }

// Mend plans fixes with a whole module in sight. They may edit any of its files,
// and are held against all its code. For each package it returns the repairs by
// their index in Result.Findings, where they stand in for those of [Fixes.Repair].
func Mend(m Module) ([]map[int]Repair, error) {
	// Several packages may report one wrapper, each with copies of its own.
	type cause struct {
		at    stream.Site
		check check.Name
		key   string
	}
	var all Fixes
	merged, causes := map[cause]*check.Finding{}, make([]map[int]cause, len(m.Packages))
	if m.ReadFile == nil {
		m.ReadFile = os.ReadFile
	}
	copies := newVendor(m)
	in := fix.Source{
		Fset: m.Fset, Info: m.Info, Packages: map[*types.Package][]*ast.File{},
		ReadFile: m.ReadFile, Excluded: m.Excluded, ZeroCopy: copies.pathFor,
	}
	for i, p := range m.Packages {
		in.Packages[p.Types] = p.Files
		own := p.Fixes
		if own == nil || !own.Matters() {
			continue
		}
		all.version, all.unsafe, all.copies = own.version, own.unsafe, append(all.copies, own.copies...)
		causes[i] = map[int]cause{}
		for j, f := range own.findings {
			if f == nil {
				continue
			}
			key := cause{f.At, f.Check, f.Key}
			if causes[i][j] = key; merged[key] == nil {
				merged[key] = new(*f)
			} else {
				merged[key].Evidence = slices.Concat(merged[key].Evidence, f.Evidence)
			}
		}
	}
	var findings []*check.Finding
	for i, p := range m.Packages {
		for _, j := range p.Mend {
			if f := merged[causes[i][j]]; f != nil && !slices.Contains(findings, f) {
				findings = append(findings, f)
			}
		}
	}
	var planned []Repair
	if fault := load.Guard(token.NoPos, func() { planned = all.plan(in, findings) }); fault != nil {
		return nil, fmt.Errorf("internal error in zcvet while planning fixes (%v, in %s)", fault.Value, panicked(fault.Stack))
	}
	if copies.err != nil {
		return nil, copies.err
	}
	copies.addTo(planned)
	repairs := make([]map[int]Repair, len(m.Packages))
	for i, p := range m.Packages {
		repairs[i] = map[int]Repair{}
		for _, j := range p.Mend {
			if f := merged[causes[i][j]]; f != nil {
				repairs[i][j] = planned[slices.Index(findings, f)]
			}
		}
	}
	return repairs, nil
}
