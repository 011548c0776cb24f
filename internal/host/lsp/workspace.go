package lsp

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/explain"
	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/project"
	"github.com/zcvet/zcvet/internal/host/settings"
)

// A workspace analyses the packages of the open files, and their importers. It goes by the files
// alone, so the editor need not name a root folder. The go command, run in each
// file's module, sees to go.work.
type workspace struct {
	analyzer *analysis.Analyzer
	options  options
	drivers  map[string]configured // by settings file
	env      *goenv.Env
	listers  map[string]*driver.Lister // keyed as the result of queries
}

// configured is a driver, and the flags under which it found what it remembers.
type configured struct {
	*driver.Driver
	flags string
}

func newWorkspace(a *analysis.Analyzer, o options) *workspace {
	return &workspace{analyzer: a, options: o, drivers: map[string]configured{}}
}

// A problem is something that keeps findings from the user.
type problem struct {
	message string
	urgent  bool // gopls does not already show it
}

// analyze returns what it found, which means nothing if ctx was cancelled.
func (w *workspace) analyze(ctx context.Context, files driver.Overlay) (outcome *driver.Outcome, problems []problem) {
	defer func() {
		if p := recover(); p != nil {
			outcome, problems = new(driver.Outcome), []problem{{fmt.Sprint("internal error: ", p), true}}
		}
	}()
	if w.env == nil {
		env, err := goenv.Read(ctx, os.TempDir()) // where no broken module gets in the way
		if err != nil {
			return new(driver.Outcome), []problem{{err.Error(), true}}
		}
		w.env = &env
	}
	maps.DeleteFunc(files, func(path string, _ []byte) bool { return w.env.ReadOnly(path) })

	groups, problems := w.list(ctx, files)
	outcome = new(driver.Outcome)
	for _, file := range slices.Sorted(maps.Keys(groups)) {
		o, err := w.run(ctx, groups[file].dir, files, groups[file].graphs)
		if ctx.Err() != nil {
			return nil, nil
		}
		if err != nil {
			problems = append(problems, problem{err.Error(), true})
			continue
		}
		// Two modules of a workspace, each with settings of its own, may share an importer.
		for _, f := range o.Findings {
			if !slices.ContainsFunc(outcome.Findings, f.IsSame) {
				outcome.Findings = append(outcome.Findings, f)
			}
		}
		outcome.Copies = append(outcome.Copies, explain.Gather(o)...)
		outcome.Errors = append(outcome.Errors, o.Errors...)
	}
	for _, e := range outcome.Errors {
		problems = append(problems, problem{e.Error(), e.Internal})
	}
	return outcome, problems
}

// A group is the graphs that have the same settings. They share a driver, and so their dependencies.
type group struct {
	dir    string // one in which those settings hold
	graphs []*driver.Graph
}

// list returns the packages of the open files and their importers, by the path of their settings file.
func (w *workspace) list(ctx context.Context, files driver.Overlay) (groups map[string]group, problems []problem) {
	groups = map[string]group{}
	listers := map[string]*driver.Lister{}
	queries := w.queries(files)
	for _, name := range slices.Sorted(maps.Keys(queries)) {
		listers[name] = cmp.Or(w.listers[name], new(driver.Lister))
		q := queries[name]
		g, err := listers[name].List(ctx, q, files)
		if err != nil {
			problems = append(problems, problem{err.Error(), errors.Is(err, goenv.ErrTooOld)})
			continue
		}
		if len(q.Patterns) > 1 {
			g = g.Narrow(q.Patterns[1:]) // the folders of the open files
		}
		file, err := settings.Find(q.Dir)
		if err != nil {
			problems = append(problems, problem{err.Error(), true})
			continue
		}
		groups[file] = group{q.Dir, append(groups[file].graphs, g)}
	}
	w.listers = listers // without those of the files that were closed
	return groups, problems
}

// run analyses graphs under the settings and baselines that hold in dir. Those
// are read each time, which costs little and needs no file watcher.
func (w *workspace) run(ctx context.Context, dir string, files driver.Overlay, graphs []*driver.Graph) (*driver.Outcome, error) {
	w.analyzer.Flags.VisitAll(func(f *flag.Flag) { _ = f.Value.Set(f.DefValue) })
	p, err := project.Open(dir, w.analyzer)
	if err == nil {
		_, err = w.options.apply(w.analyzer)
	}
	if err != nil {
		return nil, err
	}
	var flags string
	w.analyzer.Flags.VisitAll(func(f *flag.Flag) { flags += strconv.Quote(f.Value.String()) })
	d := w.drivers[p.Settings.Path]
	if d.Driver == nil || d.flags != flags {
		d = configured{driver.New(w.analyzer), flags}
		w.drivers[p.Settings.Path] = d
	}
	d.Excluded = p.Settings.Excludes
	o, err := d.Analyze(ctx, files, graphs...)
	if err != nil {
		return nil, err
	}
	return p.Filter(ctx, o)
}

// queries returns a query for each module with open files, and for each open
// file outside any module, keyed by that module's or file's path.
func (w *workspace) queries(files driver.Overlay) map[string]driver.Query {
	queries := map[string]driver.Query{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		dir := filepath.Dir(path)
		root := goenv.ModuleRoot(dir)
		if root == "" {
			queries[path] = driver.Query{Dir: dir, Patterns: []string{path}, Tags: w.options.tags}
			continue
		}
		patterns := queries[root].Patterns
		if patterns == nil {
			patterns = []string{"./..."} // to find the importers of the folders that follow
		}
		if !slices.Contains(patterns, dir) {
			queries[root] = driver.Query{Dir: root, Patterns: append(patterns, dir), Tags: w.options.tags, Workspace: true}
		}
	}
	return queries
}
