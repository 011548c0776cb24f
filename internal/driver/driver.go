// Package driver runs zcvet for the subcommands, and returns what it found as
// plain data.
//
// It stands in for packages.Load and checker.Analyze, which start afresh on
// every call and give no unsaved text to an analyzer. A [Driver] keeps the types
// and facts of each package, but not its syntax, under a hash of the package's
// files and of its imports' hashes. An edit thus redoes one package and its
// importers, and nothing needs to be invalidated.
package driver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"go/token"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

// A Driver runs an analyzer again and again. It is not for concurrent use.
type Driver struct {
	// Progress, if set, is called as each package is finished, one call at a time.
	Progress func(done, total int)

	analyzer *analysis.Analyzer
	fset     *token.FileSet
	units    map[key]*unit
}

// New returns a driver for a, which may return an *analyzer.Result.
func New(a *analysis.Analyzer) *Driver {
	return &Driver{analyzer: a, fset: token.NewFileSet()}
}

// A key is a hash of everything that a unit's outcome depends on.
type key [sha256.Size]byte

// Analyze returns what the analyzer finds in the named packages of the graphs.
// It fails only if ctx is cancelled, and keeps the work done until then.
func (d *Driver) Analyze(ctx context.Context, files Overlay, graphs ...*Graph) (*Outcome, error) {
	units := d.plan(files, graphs)
	d.check(ctx, files, units)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return collect(units), nil
}

// plan returns the units of the graphs, dependencies first.
func (d *Driver) plan(files Overlay, graphs []*Graph) []*unit {
	var order []*unit
	live := map[key]*unit{}
	for _, g := range graphs {
		named := map[*packages.Package]bool{}
		for _, p := range g.roots {
			named[p] = true
		}
		unitOf := map[*packages.Package]*unit{}
		for _, p := range g.all {
			u := &unit{meta: p, named: named[p], goVersion: g.goVersion(p), imports: map[string]*unit{}}
			for path, imported := range p.Imports {
				u.imports[path] = unitOf[imported]
			}
			u.key = u.hash(g, files)
			if live[u.key] == nil {
				if old := d.units[u.key]; old != nil && old.finished {
					old.meta = p // let go of the older graph
					u = old
				}
				live[u.key] = u
				order = append(order, u)
			}
			unitOf[p] = live[u.key]
		}
	}
	d.retain(live)
	return order
}

// retain keeps the live units, and older ones that nothing has superseded. A
// half-typed import block drops the dependencies from the graph for a moment,
// and they would take seconds to redo.
func (d *Driver) retain(live map[key]*unit) {
	current := map[string]bool{}
	verdicts := map[*unit]bool{}
	for _, u := range live {
		current[u.meta.ID], verdicts[u] = true, true
	}
	var keep func(*unit) bool
	keep = func(u *unit) bool {
		ok, known := verdicts[u]
		if !known {
			ok = u.finished && !current[u.meta.ID]
			for _, imported := range u.imports {
				ok = ok && keep(imported)
			}
			verdicts[u] = ok
		}
		return ok
	}
	for k, old := range d.units {
		if keep(old) {
			live[k] = old
			continue
		}
		for _, f := range old.tokens {
			d.fset.RemoveFile(f)
		}
	}
	d.units = live
}

func (u *unit) hash(g *Graph, files Overlay) key {
	h := sha256.New()
	p := u.meta
	fmt.Fprintln(h, p.ID, p.Name, u.named, u.goVersion, p.Errors)
	if m := p.Module; m != nil {
		fmt.Fprintln(h, m.Path, m.Version, m.Main)
	}
	for _, path := range p.CompiledGoFiles {
		fmt.Fprintln(h, path)
		if !g.env.ReadOnly(p.Dir) {
			fmt.Fprintln(h, files.stamp(path))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(u.imports)) {
		h.Write(u.imports[path].key[:])
	}
	return key(h.Sum(nil))
}

// check finishes the units in parallel, each after its imports.
func (d *Driver) check(ctx context.Context, files Overlay, units []*unit) {
	done := map[*unit]chan struct{}{}
	for _, u := range units {
		if !u.finished {
			done[u] = make(chan struct{})
		}
	}
	var (
		wg       sync.WaitGroup
		cpus     = make(chan struct{}, runtime.GOMAXPROCS(0))
		mu       sync.Mutex
		finished int
	)
	for u := range done {
		wg.Go(func() {
			defer close(done[u])
			for _, imported := range u.imports {
				if c, ok := done[imported]; ok {
					<-c
				}
			}
			cpus <- struct{}{}
			defer func() { <-cpus }()
			if ctx.Err() != nil {
				return
			}
			u.check(d.analyzer, d.fset, files)
			if d.Progress != nil {
				mu.Lock()
				defer mu.Unlock()
				finished++
				d.Progress(finished, len(done))
			}
		})
	}
	wg.Wait()
}
