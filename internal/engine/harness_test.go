package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/pacer"
	"github.com/zcvet/zcvet/internal/lab/loader"
)

const (
	goldenDir  = "../../testdata/golden" // runnable programs, which other tests hold to the kernel
	appDir     = "testdata/app"          // options, directives and dependencies
	routersDir = "testdata/routers"      // the real gin, echo, chi and gorilla/mux
)

func TestMain(m *testing.M) {
	// The tests keep the shared packages, which the collector would else mark hundreds of times.
	defer pacer.Start(100, 512<<20)()
	m.Run()
}

// Tests share these.
var (
	goldenPackages = sync.OnceValues(func() ([]*packages.Package, error) { return tryLoad(goldenDir, nil, "./...") })
	routerPackages = sync.OnceValues(func() ([]*packages.Package, error) { return tryLoad(routersDir, nil, "./...") })
	appPackages    = sync.OnceValues(func() ([]*packages.Package, error) { return tryLoad(appDir, nil, "./...") })
)

func tryLoad(dir string, env []string, patterns ...string) ([]*packages.Package, error) {
	pkgs, err := loader.Load(packages.Config{Dir: dir, Env: env}, patterns...)
	for pkg := range packages.Postorder(pkgs) {
		for _, e := range pkg.Errors {
			err = errors.Join(err, e)
		}
	}
	return pkgs, err
}

func load(t *testing.T, dir string, env []string, patterns ...string) []*packages.Package {
	t.Helper()
	pkgs, err := tryLoad(dir, env, patterns...)
	require.NoError(t, err)
	require.NotEmpty(t, pkgs)
	return pkgs
}

// under returns the packages of a shared module that lie in or below the folder dir.
func under(t *testing.T, module func() ([]*packages.Package, error), dir string) []*packages.Package {
	t.Helper()
	pkgs, err := module()
	require.NoError(t, err)
	pkgs = slices.DeleteFunc(slices.Clone(pkgs), func(pkg *packages.Package) bool {
		return dir != "." && !strings.HasPrefix(pkg.PkgPath+"/", pkg.Module.Path+"/"+dir+"/")
	})
	require.NotEmpty(t, pkgs)
	return pkgs
}

// extract writes the files of a txtar archive to a new folder.
func extract(t *testing.T, archive string) string {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	require.NoError(t, err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(dir, files))
	return dir
}

// A finding is a diagnostic, with its place resolved.
type finding struct {
	analysis.Diagnostic
	at   token.Position
	pkg  string
	fn   string // the function that holds it
	text string // the source in its range
}

// inFull returns the message, and the remarks that stand at the same place.
func (f finding) inFull() string {
	text := f.Message
	for _, note := range f.Related {
		if note.Pos == f.Pos && note.End == f.End {
			text += "; " + strings.TrimPrefix(note.Message, engine.AdvicePrefix)
		}
	}
	return text
}

// String returns all that a user sees of f, except for related places.
func (f finding) String() string {
	s := fmt.Sprintf("%s: %s: %s", f.at, f.Category, f.inFull())
	for _, fix := range f.SuggestedFixes {
		for _, edit := range fix.TextEdits {
			s += fmt.Sprintf("\n%s: %q", fix.Message, edit.NewText)
		}
	}
	return s
}

func run(t *testing.T, a *analysis.Analyzer, pkgs []*packages.Package) *checker.Graph {
	t.Helper()
	graph, err := checker.Analyze([]*analysis.Analyzer{a}, pkgs, nil)
	require.NoError(t, err)
	for action := range graph.All() {
		require.NoError(t, action.Err, action)
	}
	return graph
}

// analyze returns the findings in source order. An internal fault fails the test.
func analyze(t *testing.T, a *analysis.Analyzer, pkgs []*packages.Package) []finding {
	t.Helper()
	all := findingsOf(t, run(t, a, pkgs).Roots)
	assertNoFault(t, all)
	return all
}

func assertNoFault(t *testing.T, all []finding) {
	t.Helper()
	for _, f := range all {
		assert.NotEqual(t, "internal", f.Category, f.String())
	}
}

func findingsOf(t *testing.T, actions []*checker.Action) []finding {
	t.Helper()
	var all []finding
	for _, action := range actions {
		pkg := action.Package
		for _, d := range action.Diagnostics {
			f := finding{Diagnostic: d, at: pkg.Fset.Position(d.Pos), pkg: pkg.PkgPath, fn: enclosing(pkg, d.Pos)}
			if file := pkg.Fset.File(d.Pos); d.End.IsValid() {
				source, err := os.ReadFile(file.Name())
				require.NoError(t, err)
				f.text = string(source[file.Offset(d.Pos):file.Offset(d.End)])
			}
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.at.Filename, b.at.Filename), cmp.Compare(a.at.Offset, b.at.Offset))
	})
	return all
}

func enclosing(pkg *packages.Package, pos token.Pos) string {
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Pos() <= pos && pos < fn.End() {
				return fn.Name.Name
			}
		}
	}
	return ""
}

func each(all []finding, show func(finding) string) []string {
	var lines []string
	for _, f := range all {
		lines = append(lines, show(f))
	}
	return lines
}

// brief returns "FUNCTION CATEGORY" for each finding.
func brief(all []finding) []string {
	return each(all, func(f finding) string { return f.fn + " " + f.Category })
}
