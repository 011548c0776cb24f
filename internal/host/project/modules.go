package project

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

// A module is the part of one module that a run analysed.
type module struct {
	root  string
	first string // the ID of one of its packages
	dirs  map[string]bool
}

func modulesOf(o *driver.Outcome) []*module {
	byRoot := map[string]*module{}
	for _, p := range o.Packages {
		if !p.Analysed || len(p.Files) == 0 {
			continue
		}
		dir := filepath.Dir(p.Files[0])
		root := goenv.ModuleRoot(dir)
		if byRoot[root] == nil {
			byRoot[root] = &module{root, p.ID, map[string]bool{}}
		}
		byRoot[root].dirs[dir] = true
	}
	var all []*module
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		all = append(all, byRoot[root])
	}
	return all
}

// isWhole reports whether every package of m was analysed. A finding in one
// package may come from the analysis of another, so no smaller run shows that it is gone.
func (m *module) isWhole(ctx context.Context) (bool, error) {
	dirs, err := goList(ctx, m.root, "-find", "-f={{if or .GoFiles .CgoFiles}}{{.Dir}}{{end}}", "./...")
	return !slices.ContainsFunc(dirs, func(dir string) bool { return !m.dirs[dir] }), err
}

// unmatched returns the entries of b that a run shows to accept nothing.
func (p *Project) unmatched(ctx context.Context, m *module, o *driver.Outcome, b baseline.Baseline) (baseline.Baseline, error) {
	left := maps.Clone(b)
	maps.DeleteFunc(left, func(e baseline.Entry, _ baseline.Record) bool { return p.isOff(e.Check) })
	for _, f := range o.Findings {
		for _, c := range claimsOf(f) {
			if c.root != m.root {
				c = c.fromHolder()
			}
			if c.root != m.root {
				continue
			}
			for _, e := range c.names() {
				delete(left, e)
			}
		}
	}
	if len(left) == 0 {
		return nil, nil
	}
	if whole, err := m.isWhole(ctx); !whole || err != nil {
		return nil, err
	}
	return left, nil
}

func (p *Project) isOff(check string) bool {
	list := p.analyzer.Flags.Lookup("checks")
	return list == nil || !engine.Options{Checks: list.Value.String()}.Runs(check)
}
