// Package driver runs zcvet for every command but go vet, and returns what it
// found as plain data.
//
// It stands in for packages.Load and checker.Analyze, which type-check all of
// every dependency on each call, and give no unsaved text to an analyzer. Here
// each package has a key: a hash of its files and of its imports' keys. Three
// things are kept under it, in memory and on disk, and made only when needed:
//
//   - the result, for a package that the query names;
//   - its types, as export data, if an importer must be checked. Of a
//     dependency, only the declarations are read for that;
//   - the parts of its facts. A dependency gets them, and has its function bodies
//     checked, when the analysis of an importer reaches it.
//
// So an edit redoes one package and its importers, and nothing needs to be
// invalidated. All three are used in decoded form even by the run that makes
// them, so a run computes the same whether the cache is full, empty or off.
package driver

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/host/pacer"
)

// A Driver runs an analyzer again and again. It is not for concurrent use.
type Driver struct {
	// Progress, if set, is called as each package is finished, one call at a time.
	Progress func(done, total int)
	// Excluded, if set, reports the files that no fix of [Driver.Mend] may edit.
	Excluded func(path string) bool

	analyzer *analysis.Analyzer
	cache    *store
	units    map[key]*unit
	digests  map[string]digest // by path
	analysed map[string]digest // the digests as of the last call of Analyze

	// The last answer of Mend.
	mendedKey key
	mended    map[int]Repair

	baseMu sync.Mutex
	base   int // the first position that no unit's types use

	// Of the current call of Analyze:
	files   Overlay
	graphs  []*Graph
	options string
	folders []string // of the modules in which a finding may lie
	// spoiled says that what is made from now on may not be what its key stands
	// for. It is then neither stored, nor kept for the next call.
	spoiled atomic.Bool
}

// New returns a driver for a, which may return an *analyzer.Result. Its facts,
// and those of what it requires, must be package facts that depend on no flag.
// The environment chooses the cache; see [CacheVariable].
func New(a *analysis.Analyzer) *Driver {
	return &Driver{analyzer: a, cache: openStore()}
}

// Analyze returns what the analyzer finds in the named packages of the graphs.
// It fails only if ctx is cancelled, and keeps the work done until then.
func (d *Driver) Analyze(ctx context.Context, files Overlay, graphs ...*Graph) (*Outcome, error) {
	if d.spoiled.Swap(false) {
		d.units, d.digests = nil, nil
	}
	for _, g := range graphs {
		files = files.over(g.replaced)
	}
	d.files, d.graphs, d.options = files, graphs, flagValues(d.analyzer)
	units := d.plan(graphs)
	d.analysed = d.digests
	d.schedule(ctx, d.jobs(units, func(u *unit) (result, imports bool) { return u.named && !d.loadResult(u), false }))
	d.cache.trim()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return collect(units), nil
}

// plan returns the units of the graphs, dependencies first.
func (d *Driver) plan(graphs []*Graph) []*unit {
	inputs := d.survey(graphs)
	d.folders = nil
	var order []*unit
	live := map[key]*unit{}
	for _, g := range graphs {
		unitOf := map[*packages.Package]*unit{}
		for _, p := range g.all {
			u := &unit{meta: p, origin: g.origin(p), home: g.homes[p], goVersion: g.goVersion(p), imports: map[string]*unit{}}
			for path, imported := range p.Imports {
				u.imports[path] = unitOf[imported]
			}
			u.key = d.hash(u, g, inputs[p])
			if live[u.key] == nil {
				if old := d.units[u.key]; old != nil {
					u = old
				}
				u.meta, u.named = p, false // let go of an older graph
				u.unsaved = slices.ContainsFunc(inputs[p], func(path string) bool { return d.digests[path].unsaved })
				for _, imported := range u.imports {
					u.unsaved = u.unsaved || imported.unsaved
				}
				live[u.key] = u
				order = append(order, u)
			}
			unitOf[p] = live[u.key]
			if u.origin == own {
				d.folders = append(d.folders, cmp.Or(module(p).Dir, p.Dir))
			}
		}
		for _, p := range g.roots {
			unitOf[p].named = true
			d.folders = append(d.folders, cmp.Or(module(p).Dir, p.Dir))
		}
	}
	slices.Sort(d.folders)
	d.folders = slices.Compact(d.folders)
	d.retain(live)
	return order
}

// retain keeps the live units, and older ones that nothing has superseded. A
// half-typed import block drops the dependencies from the graph for a moment,
// and they would take a while to load again.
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
			ok = !current[u.meta.ID]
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
		}
	}
	d.units = live
}

// A job is what one call of Analyze wants of a unit.
type job struct {
	result, types bool
	done          chan struct{}
}

// jobs returns a job for each unit that lacks its result, and for each dependency whose
// types are not in memory: of those units, and of others that want their imports.
func (d *Driver) jobs(units []*unit, wants func(*unit) (result, imports bool)) map[*unit]*job {
	jobs := map[*unit]*job{}
	imported := map[*unit]bool{}
	for _, u := range slices.Backward(units) {
		result, imports := wants(u)
		j := job{result: result, types: imported[u] && u.types == nil}
		hasWork := j.result || j.types
		if len(u.errors) > 0 || !hasWork && !imports {
			continue
		}
		if hasWork {
			j.done, jobs[u] = make(chan struct{}), &j
		}
		for _, dep := range u.imports {
			imported[dep] = true
		}
	}
	return jobs
}

// schedule does the jobs in parallel, each after those of its imports.
func (d *Driver) schedule(ctx context.Context, jobs map[*unit]*job) {
	defer pacer.Start(100, d.slack(jobs))()
	var (
		wg       sync.WaitGroup
		cpus     = make(chan struct{}, runtime.GOMAXPROCS(0))
		mu       sync.Mutex
		finished int
	)
	for u, j := range jobs {
		wg.Go(func() {
			defer close(j.done)
			for _, imported := range u.imports {
				if before, ok := jobs[imported]; ok {
					<-before.done
				}
			}
			cpus <- struct{}{}
			defer func() { <-cpus }()
			if ctx.Err() != nil {
				return
			}
			d.finish(u, j)
			if d.Progress != nil {
				mu.Lock()
				defer mu.Unlock()
				finished++
				d.Progress(finished, len(jobs))
			}
		})
	}
	wg.Wait()
}

// slack returns how much more garbage than usual the heap may hold during the
// jobs. They keep little of what they allocate, so the collector would else run
// hundreds of times. A higher GOGC would also multiply the peak that one huge
// package makes.
func (d *Driver) slack(jobs map[*unit]*job) uint64 {
	const perSourceByte = 10
	var read, analysed uint64
	for u, j := range jobs {
		if read += d.size(u); j.result {
			analysed += d.size(u)
		}
	}
	return max(perSourceByte*read, analysisSlack(analysed))
}

// analysisSlack is the slack for analysing so many bytes of source, which makes far more garbage than checking them.
func analysisSlack(bytes uint64) uint64 { return min(200*bytes, 96<<20) }

// size returns the length of a unit's source.
func (d *Driver) size(u *unit) (bytes uint64) {
	for _, path := range u.meta.CompiledGoFiles {
		bytes += uint64(d.digests[path].size)
	}
	return bytes
}
