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
//     dependency, only the API is read for that;
//   - the parts of its facts. A dependency gets them, and has its function bodies
//     checked, when the analysis of an importer reaches it.
//
// So an edit redoes one package and its importers, and nothing needs to be
// invalidated. All three are used in decoded form even by the run that makes
// them, so a run computes the same whether the cache is full, empty or off.
package driver

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/tools/go/analysis"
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
	// tainted says that what is made from now on may not be what its key stands
	// for. It is then neither stored, nor kept for the next call.
	tainted atomic.Bool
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
	if d.tainted.Swap(false) {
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
