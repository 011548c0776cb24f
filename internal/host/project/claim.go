package project

import (
	"path/filepath"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

// A claim is a finding as the packages of one module report it.
//
// A wrapper that lies in a library's module spoils the copies of whichever modules import it,
// and a run in the library sees none of them. So a baseline holds what its own module reports,
// wherever that lies, and a run on that module alone can tell which entries are still needed.
type claim struct {
	driver.Finding
	root string // of that module; empty outside any
}

// claimsOf returns a claim for each module that reports f.
func claimsOf(f driver.Finding) (all []claim) {
	if len(f.Reports) == 0 { // it is about a directive or a baseline
		return []claim{{f, goenv.ModuleRoot(filepath.Dir(f.File))}}
	}
	var roots []string
	reports := map[string][]driver.Report{}
	for _, r := range f.Reports {
		root := goenv.ModuleRoot(r.Dir)
		if reports[root] == nil {
			roots = append(roots, root)
		}
		reports[root] = append(reports[root], r)
	}
	for _, root := range roots {
		f.Subject = driver.Join(reports[root])
		all = append(all, claim{f, root})
	}
	return all
}

// fromHolder returns the claim as the module that holds the finding's file would make it.
func (c claim) fromHolder() claim {
	return claim{c.Finding, goenv.ModuleRoot(filepath.Dir(c.File))}
}

// entry returns the entry under which b knows the claim, or else would add it.
func (c claim) entry(b baseline.Baseline) baseline.Entry {
	names := c.names()
	known := slices.IndexFunc(names, func(e baseline.Entry) bool {
		_, ok := b[e]
		return ok
	})
	return names[max(known, 0)]
}

// names returns the entries that accept the claim. The first has its own place and check.
// A baseline may also know a cause in another module by the call that brings it in.
func (c claim) names() (all []baseline.Entry) {
	add := func(at engine.Entrance, check, wrapper string) {
		rel, _ := filepath.Rel(c.root, filepath.Dir(at.File)) // "" outside a module
		all = append(all, baseline.Entry{Package: filepath.ToSlash(rel), Function: at.Func, Check: check, Wrapper: wrapper})
	}
	own := engine.Entrance{File: c.File, Func: c.Subject.Func}
	for _, at := range append([]engine.Entrance{own}, c.Subject.Entrances...) {
		add(at, c.Check, c.Subject.Wrapper)
		add(at, c.FormerCheck(), c.Subject.Wrapper)
		if at != own {
			add(at, upstreamCheck, c.Subject.Wrapper)
		}
	}
	return all
}

// excludes reports whether the settings drop a claim: its own file, or every one that brings it in.
func (p *Project) excludes(c claim) bool {
	isKept := func(at engine.Entrance) bool { return !p.Settings.Excludes(at.File) }
	entersOnlyExcluded := len(c.Subject.Entrances) > 0 && !slices.ContainsFunc(c.Subject.Entrances, isKept)
	return p.Settings.Excludes(c.File) || entersOnlyExcluded
}
