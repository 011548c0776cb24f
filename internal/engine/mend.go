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
	Fixes *Fixes      // of an earlier pass, with any FileSet; nil will do unless it [Fixes.HasCopies]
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
			paths = append(paths, b.Layer.Made.Package)
			if b.Layer.Layer != nil {
				paths = append(paths, b.Layer.Layer.Package)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// HasCopies reports whether the package has a copy that a fix could change.
func (x *Fixes) HasCopies() bool { return len(x.copies) > 0 }

// Mend plans fixes with a whole module in sight. They may edit any of its files,
// and are held against all its code. For each package it returns the repairs by
// their index in Result.Findings, where they stand in for those of [Fixes.Repair].
func Mend(m Module) ([]map[int]Repair, error) {
	if m.ReadFile == nil {
		m.ReadFile = os.ReadFile
	}
	zerocopy := newProvider(m)
	src := fix.Source{
		Fset: m.Fset, Info: m.Info, Packages: map[*types.Package][]*ast.File{},
		ReadFile: m.ReadFile, Excluded: m.Excluded, ZeroCopy: zerocopy.pathFor,
	}
	for _, p := range m.Packages {
		src.Packages[p.Types] = p.Files
	}
	all, merged := mergeFixes(m.Packages)
	var findings []*check.Finding
	for i, p := range m.Packages {
		for _, j := range p.Mend {
			if f := merged[i][j]; f != nil && !slices.Contains(findings, f) {
				findings = append(findings, f)
			}
		}
	}

	var planned []Repair
	if fault := load.Guard(token.NoPos, func() { planned = all.plan(src, findings) }); fault != nil {
		return nil, fmt.Errorf("internal error in zcvet while planning fixes (%v, in %s)", fault.Value, panicked(fault.Stack))
	}
	if zerocopy.err != nil {
		return nil, zerocopy.err
	}
	zerocopy.addTo(planned)

	repairs := make([]map[int]Repair, len(m.Packages))
	for i, p := range m.Packages {
		repairs[i] = map[int]Repair{}
		for _, j := range p.Mend {
			if f := merged[i][j]; f != nil {
				repairs[i][j] = planned[slices.Index(findings, f)]
			}
		}
	}
	return repairs, nil
}

// mergeFixes returns the copies of all the packages, and for each package its findings by their index. Several
// packages may report one wrapper, each with copies of its own. They then share one finding, with the evidence of all.
func mergeFixes(packages []ModulePackage) (all Fixes, merged []map[int]*check.Finding) {
	type cause struct {
		at    stream.Site
		check check.Name
		key   string
	}
	byCause := map[cause]*check.Finding{}
	merged = make([]map[int]*check.Finding, len(packages))
	for i, p := range packages {
		if p.Fixes == nil || !p.Fixes.HasCopies() {
			continue
		}
		all.version, all.unsafe = p.Fixes.version, p.Fixes.unsafe
		all.copies = append(all.copies, p.Fixes.copies...)
		merged[i] = map[int]*check.Finding{}
		for j, f := range p.Fixes.findings {
			if f == nil {
				continue
			}
			key := cause{f.At, f.Check, f.Key}
			if first := byCause[key]; first != nil {
				first.Evidence = slices.Concat(first.Evidence, f.Evidence)
			} else {
				byCause[key] = new(*f)
			}
			merged[i][j] = byCause[key]
		}
	}
	return all, merged
}
