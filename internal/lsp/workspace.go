package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/driver"
	"github.com/zcvet/zcvet/internal/goenv"
)

// A workspace analyses the packages of the open files. It goes by the files
// alone, so the editor need not name a root folder. The go command, run in each
// file's module, sees to go.work.
type workspace struct {
	driver  *driver.Driver
	tags    string
	env     *goenv.Env
	listers map[string]*driver.Lister // keyed as the result of queries
}

func newWorkspace(a *analysis.Analyzer, tags string) *workspace {
	return &workspace{driver: driver.New(a), tags: tags}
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

	var graphs []*driver.Graph
	listers := map[string]*driver.Lister{}
	queries := w.queries(files)
	for _, name := range slices.Sorted(maps.Keys(queries)) {
		if listers[name] = w.listers[name]; listers[name] == nil {
			listers[name] = new(driver.Lister)
		}
		if g, err := listers[name].List(ctx, queries[name], files); err != nil {
			problems = append(problems, problem{err.Error(), errors.Is(err, goenv.ErrTooOld)})
		} else {
			graphs = append(graphs, g)
		}
	}
	w.listers = listers
	outcome, err := w.driver.Analyze(ctx, files, graphs...)
	if err != nil {
		return nil, nil
	}
	for _, e := range outcome.Errors {
		problems = append(problems, problem{e.Error(), e.Internal})
	}
	return outcome, problems
}

// queries returns a query for each module with open files, and for each open
// file outside any module, keyed by that module's or file's path.
func (w *workspace) queries(files driver.Overlay) map[string]driver.Query {
	queries := map[string]driver.Query{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		dir := filepath.Dir(path)
		root := moduleRoot(dir)
		if root == "" {
			queries[path] = driver.Query{Dir: dir, Patterns: []string{path}, Tags: w.tags}
			continue
		}
		if patterns := queries[root].Patterns; !slices.Contains(patterns, dir) {
			queries[root] = driver.Query{Dir: root, Patterns: append(patterns, dir), Tags: w.tags}
		}
	}
	return queries
}

// moduleRoot returns the nearest folder from dir upwards that has a go.mod, or "".
func moduleRoot(dir string) string {
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}
