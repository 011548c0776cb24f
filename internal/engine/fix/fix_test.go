package fix_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/fix/bundle"
	"github.com/zcvet/zcvet/internal/lab/loader"
)

// Each archive in testdata is a package, which must have a finding. Its file "repairs" says what each finding
// gets from zcvet -fix, and marks with "vet:" a fix that every host offers. "safe.diff" is what the safe fixes
// do, and "unsafe.diff" what the others add. A file whose name starts with crlf gets those line breaks.
// What the fixed programs do is tested on the golden programs, in internal/lab/conformance.

var update = flag.Bool("update", false, "rewrite the expected files in testdata")

func isExpected(f txtar.File) bool { return f.Name == "repairs" || path.Ext(f.Name) == ".diff" }

func safe(r engine.Repair) *engine.Fix { return r.Safe }
func best(r engine.Repair) *engine.Fix { return r.Best }

func TestFixes(t *testing.T) {
	root := newModule(t)
	names, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	archives := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		require.NoError(t, err)
		dir := strings.TrimSuffix(filepath.Base(name), ".txtar")
		archives[dir] = archive
		for _, f := range archive.Files {
			write(t, filepath.Join(root, dir, f.Name), withLineBreaks(f.Name, f.Data))
		}
	}

	actions, left := analyze(t, root), map[string]int{}
	zerocopy := actions["m/"+bundle.Dir][0].Package
	for dir, archive := range archives {
		t.Run(dir, func(t *testing.T) {
			variants := actions["m/"+dir]
			checkVariants(t, variants, zerocopy)
			action := variants[0]
			repairs := mend(t, action, root)
			fixed, unsafe := applyAll(t, action, repairs, safe, zerocopy), applyAll(t, action, repairs, best, zerocopy)
			got := &txtar.Archive{Comment: archive.Comment, Files: slices.DeleteFunc(slices.Clone(archive.Files), isExpected)}
			var diffs [2]string
			for _, f := range got.Files {
				name, text := filepath.Join(root, dir, f.Name), f.Data
				for i, next := range [][]byte{fixed[name], unsafe[name]} {
					if next != nil {
						write(t, name, next)
						plain := checkLayout(t, name, next)
						diffs[i], text = diffs[i]+udiff.Unified(f.Name, f.Name, string(text), string(plain)), plain
					}
				}
			}
			got.Files = append(got.Files, txtar.File{Name: "repairs", Data: describe(action, repairs)})
			for i, name := range []string{"safe.diff", "unsafe.diff"} {
				if diffs[i] != "" {
					got.Files = append(got.Files, txtar.File{Name: name, Data: []byte(strings.ReplaceAll(diffs[i], "\n \n", "\n\n"))})
				}
			}
			left["m/"+dir] = len(slices.DeleteFunc(repairs, func(r engine.Repair) bool { return r.Best != nil }))
			if *update {
				write(t, filepath.Join("testdata", dir+".txtar"), txtar.Format(got))
			} else {
				assert.Equal(t, string(txtar.Format(archive)), string(txtar.Format(got)))
			}
		})
	}

	for pkg, variants := range analyze(t, root) {
		var messages []string
		for i, d := range variants[0].Diagnostics {
			messages = append(messages, d.Message)
			assert.Nil(t, mend(t, variants[0], root)[i].Best, "a second run changes %s: %s", pkg, d.Message)
			assert.NotEqual(t, "bypass", d.Category, "%s: %s", pkg, d.Message)
		}
		assert.LessOrEqual(t, len(messages), left[pkg], "%s has findings that were mended: %q", pkg, messages)
	}
}

// newModule returns the folder of a module m that has only its copy of package zerocopy.
func newModule(t *testing.T) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	write(t, filepath.Join(root, "go.mod"), []byte("module m\n\ngo 1.22\n"))
	copies, err := bundle.Sync(root, os.ReadFile)
	require.NoError(t, err)
	for _, f := range copies {
		write(t, f.Path, f.New)
	}
	return root
}

// mend returns the repair of each finding, as zcvet -fix plans it.
func mend(t *testing.T, action *checker.Action, root string) (repairs []engine.Repair) {
	pkg, result := action.Package, action.Result.(*engine.Result)
	p := engine.ModulePackage{Types: pkg.Types, Root: engine.Root{Path: "m", Dir: root}, Files: pkg.Syntax, Fixes: engine.FixesOf(result)}
	for i := range result.Findings {
		p.Mend, repairs = append(p.Mend, i), append(repairs, p.Fixes.Repair(i))
	}
	isExcluded := func(name string) bool { return filepath.Base(name) == "excluded.go" }
	mended, err := engine.Mend(engine.Module{Fset: pkg.Fset, Info: pkg.TypesInfo, Packages: []engine.ModulePackage{p}, Excluded: isExcluded})
	require.NoError(t, err)
	for i, repair := range mended[0] {
		repairs[i] = repair
	}
	return repairs
}

// checkLayout returns a fixed file with plain line breaks.
func checkLayout(t *testing.T, name string, text []byte) []byte {
	plain := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	assert.Equal(t, string(withLineBreaks(name, plain)), string(text), "line breaks")
	formatted, err := format.Source(plain)
	require.NoError(t, err)
	assert.Equal(t, string(formatted), string(plain), "not gofmt-clean")
	return plain
}

// describe says in a line what each finding gets.
func describe(action *checker.Action, repairs []engine.Repair) (text []byte) {
	for i, d := range action.Diagnostics {
		at := action.Package.Fset.Position(d.Pos)
		text = fmt.Appendf(text, "%s:%d: ", filepath.Base(at.Filename), at.Line)
		if len(d.SuggestedFixes) > 0 {
			text = append(text, "vet: "...)
		}
		if fix := cmp.Or(repairs[i].Safe, repairs[i].Best); fix != nil {
			text = fmt.Appendln(text, fix.Message)
		} else {
			text = fmt.Appendln(text, "no fix:", repairs[i].Refusal.Why)
		}
	}
	return text
}

func withLineBreaks(name string, text []byte) []byte {
	if strings.HasPrefix(path.Base(name), "crlf") {
		return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text
}

func write(t *testing.T, name string, text []byte) {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(t, os.WriteFile(name, text, 0o644))
}

// load returns the packages of a module and their test variants. All must be well typed.
func load(t *testing.T, dir string) []*packages.Package {
	pkgs, err := loader.Load(packages.Config{Dir: dir, Tests: true, Env: []string{"GOOS=linux"}}, "./...")
	require.NoError(t, err)
	pkgs = slices.DeleteFunc(pkgs, func(p *packages.Package) bool { return strings.HasSuffix(p.ID, ".test") })
	slices.SortFunc(pkgs, func(a, b *packages.Package) int { return cmp.Compare(a.ID, b.ID) }) // a package before its variant
	require.Zero(t, packages.PrintErrors(pkgs))
	return pkgs
}

// analyze returns the results for each package of a module, and then for its test variant.
func analyze(t *testing.T, dir string) map[string][]*checker.Action {
	graph, err := checker.Analyze([]*analysis.Analyzer{engine.Analyzer}, load(t, dir), nil)
	require.NoError(t, err)
	actions := map[string][]*checker.Action{}
	for _, action := range graph.Roots {
		require.NoError(t, action.Err)
		actions[action.Package.PkgPath] = append(actions[action.Package.PkgPath], action)
	}
	return actions
}

type edit struct {
	file       string
	start, end int
	text       string
}

// checkVariants checks what a host that sees one package relies on.
func checkVariants(t *testing.T, variants []*checker.Action, zerocopy *packages.Package) {
	require.NotEmpty(t, variants[0].Diagnostics)
	for _, pick := range []func(engine.Repair) *engine.Fix{safe, best} {
		var first map[string][]byte
		for i, action := range variants {
			var repairs []engine.Repair
			for j, d := range action.Diagnostics {
				require.NotEqual(t, "internal", d.Category, d.Message)
				repair := engine.FixesOf(action.Result.(*engine.Result)).Repair(j)
				if repairs = append(repairs, repair); pick(repair) == nil {
					continue
				}
				for _, e := range pick(repair).TextEdits {
					assert.Same(t, action.Package.Fset.File(d.Pos), action.Package.Fset.File(e.Pos), "an edit outside the finding's file")
				}
			}
			files := applyAll(t, action, repairs, pick, zerocopy)
			if i == 0 {
				first = files
			}
			assert.Equal(t, first, files, "the test variant has other fixes")
		}
	}
}

// applyAll checks that each fix compiles by itself, and returns the files that all of them change.
func applyAll(t *testing.T, action *checker.Action, repairs []engine.Repair, pick func(engine.Repair) *engine.Fix, zerocopy *packages.Package) map[string][]byte {
	var all []edit
	for _, repair := range repairs {
		fix := pick(repair)
		if fix == nil {
			continue
		}
		own := editsOf(action, fix)
		assert.NoError(t, typeCheck(action.Package, zerocopy, apply(t, own)), "%q by itself", fix.Message)
		all = append(all, own...)
	}
	return apply(t, all)
}

// editsOf returns those of a fix, which may be nil.
func editsOf(action *checker.Action, fix *engine.Fix) (edits []edit) {
	if fix == nil {
		return nil
	}
	for _, e := range fix.TextEdits {
		file := action.Package.Fset.File(e.Pos)
		edits = append(edits, edit{file.Name(), file.Offset(e.Pos), file.Offset(e.End), string(e.NewText)})
	}
	return edits
}

// apply merges equal edits. Any others must be apart, even two insertions.
func apply(t *testing.T, edits []edit) map[string][]byte {
	edits = slices.Compact(slices.SortedFunc(slices.Values(edits), func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.file, b.file), b.start-a.start, b.end-a.end, cmp.Compare(a.text, b.text))
	}))
	files := map[string][]byte{}
	for i, e := range edits {
		if files[e.file] == nil {
			text, err := os.ReadFile(e.file)
			require.NoError(t, err)
			files[e.file] = text
		} else {
			next := edits[i-1]
			require.True(t, e.end <= next.start && e.start < next.end, "%v and %v overlap", e, next)
		}
		files[e.file] = slices.Concat(files[e.file][:e.start], []byte(e.text), files[e.file][e.end:])
	}
	return files
}

type importer map[string]*packages.Package

func (imports importer) Import(path string) (*types.Package, error) {
	if pkg := imports[path]; pkg != nil {
		return pkg.Types, nil
	}
	return nil, fmt.Errorf("no package %s", path)
}

// typeCheck checks a package with some of its files replaced.
func typeCheck(pkg, zerocopy *packages.Package, changed map[string][]byte) error {
	fset := token.NewFileSet()
	var files []*ast.File
	for _, name := range pkg.CompiledGoFiles {
		var text any
		if changed[name] != nil {
			text = changed[name]
		}
		file, err := parser.ParseFile(fset, name, text, parser.ParseComments)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	imports := importer{}
	for dep := range packages.Postorder([]*packages.Package{pkg, zerocopy}) {
		imports[dep.PkgPath] = dep
	}
	_, err := (&types.Config{Importer: imports, GoVersion: "go1.22"}).Check(pkg.PkgPath, fset, files, nil)
	return err
}
