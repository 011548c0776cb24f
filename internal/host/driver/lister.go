package driver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A Lister repeats a query as files change. It runs the go command, which is
// far slower than checking one package, only if the answer may differ. It finds
// that out from the files themselves, and so needs no file watcher.
type Lister struct {
	query    Query
	graph    *Graph
	outlines map[string]outline // as of graph, by path
}

// An outline is the part of a file that the go command's answer depends on.
type outline struct {
	stamp   string
	summary string
}

// List is like the function [List].
func (l *Lister) List(ctx context.Context, q Query, files Overlay) (*Graph, error) {
	sameSummary := func(a, b outline) bool { return a.summary == b.summary }
	if l.graph != nil && reflect.DeepEqual(q, l.query) {
		if now := l.survey(files); maps.EqualFunc(now, l.outlines, sameSummary) {
			l.outlines = now
			return l.graph, nil
		}
	}
	start := time.Now()
	g, err := List(ctx, q, files)
	if err != nil {
		return nil, err
	}
	l.query, l.graph = q, g
	l.outlines = l.survey(files)
	if g.lacksImport() || l.modifiedSince(start) {
		l.graph = nil // not to be trusted twice
	}
	return g, nil
}

// lacksImport reports whether a dependency was not found. There is then no
// folder in which to watch for it.
func (g *Graph) lacksImport() bool {
	for _, p := range g.all {
		if len(p.Errors) > 0 && p.Dir == "" && !slices.Contains(g.roots, p) {
			return true
		}
	}
	return false
}

// modifiedSince reports whether the survey may have seen a newer file than the
// go command did.
func (l *Lister) modifiedSince(start time.Time) bool {
	for path := range l.outlines {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(start) && info.ModTime().Before(time.Now()) {
			return true
		}
	}
	return false
}

// survey outlines every editable file that can change the graph.
func (l *Lister) survey(files Overlay) map[string]outline {
	outlines := map[string]outline{}
	for _, path := range l.graph.inputs(files) {
		o := outline{stamp: files.stamp(path)}
		if old, ok := l.outlines[path]; ok && old.stamp == o.stamp {
			o = old
		} else if filepath.Ext(path) == ".go" {
			o.summary = summarize(path, files)
		} else {
			o.summary = o.stamp
		}
		outlines[path] = o
	}
	return outlines
}

// inputs returns the paths of the module files and Go files that g came from,
// and of those that have appeared since: beside them, or where a wildcard would find them.
func (g *Graph) inputs(files Overlay) []string {
	var paths []string
	dirs, modules := map[string]bool{}, map[string]bool{g.env.GOMOD: true, g.env.GOWORK: true}
	for _, p := range g.all {
		if p.Dir == "" || g.env.ReadOnly(p.Dir) {
			continue
		}
		dirs[p.Dir] = true
		paths = append(paths, p.OtherFiles...)
		if p.Module != nil {
			modules[p.Module.GoMod] = true
		}
	}
	for _, pattern := range g.query.Patterns {
		if root, ok := strings.CutSuffix(pattern, "..."); ok {
			if !filepath.IsAbs(root) {
				root = filepath.Join(g.query.Dir, root)
			}
			addFolders(dirs, filepath.Clean(root))
		}
	}
	for file := range modules {
		if file != "" && file != os.DevNull {
			for _, name := range []string{"go.mod", "go.sum", "go.work", "vendor/modules.txt"} {
				paths = append(paths, filepath.Join(filepath.Dir(file), name))
			}
		}
	}
	for dir := range dirs {
		entries, _ := os.ReadDir(dir) // a folder that is gone has no files
		for _, e := range entries {
			if IsSource(e.Name()) {
				paths = append(paths, filepath.Join(dir, e.Name()))
			}
		}
	}
	for path := range files {
		if dirs[filepath.Dir(path)] && IsSource(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// addFolders adds a folder, and those below it that the pattern "..." would search.
func addFolders(dirs map[string]bool, dir string) {
	dirs[dir] = true
	entries, _ := os.ReadDir(dir) // a folder that is gone has none
	for _, e := range entries {
		// The go command does search node_modules, which is vast, and no place for the user's code.
		skipped := strings.ContainsAny(e.Name()[:1], "._") || slices.Contains([]string{"testdata", "vendor", "node_modules"}, e.Name())
		if !e.IsDir() || skipped {
			continue
		}
		below := filepath.Join(dir, e.Name())
		if _, err := os.Stat(filepath.Join(below, "go.mod")); err != nil {
			addFolders(dirs, below)
		}
	}
}

// IsSource reports whether path names a Go file other than a test.
func IsSource(path string) bool {
	return strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
}

// summarize returns the build constraints, package name and imports of a Go
// file. Where the go command reads more than that, it returns a hash of it all.
func summarize(path string, files Overlay) string {
	text, _ := files.ReadFile(path) // an unreadable file does not parse
	whole := fmt.Sprintf("%x", sha256.Sum256(text))
	f, err := parser.ParseFile(token.NewFileSet(), path, text, parser.ImportsOnly|parser.ParseComments)
	if err != nil {
		return whole
	}
	parts := []string{f.Name.Name}
	for _, group := range f.Comments {
		for _, c := range group.List {
			if constraint.IsGoBuild(c.Text) || constraint.IsPlusBuild(c.Text) {
				parts = append(parts, c.Text)
			}
		}
	}
	for _, spec := range f.Imports {
		if spec.Path.Value == `"C"` {
			return whole // cgo rewrites the file
		}
		parts = append(parts, spec.Path.Value)
	}
	return strings.Join(parts, "\n")
}
