package survey_test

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

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/zcvet/zcvet/internal/engine"
)

// Each archive in testdata is a package, which must have a finding. Its file "repairs" says what each
// finding gets. NAME.fixed is what the safe fixes make of NAME, and NAME.unsafe what all fixes do, if that differs.
// A file whose name starts with crlf gets those line breaks.
// What the fixed programs do is tested on the golden programs, in internal/lab/conformance.

var update = flag.Bool("update", false, "rewrite the expected files in testdata")

func isExpected(f txtar.File) bool {
	return f.Name == "repairs" || path.Ext(f.Name) == ".fixed" || path.Ext(f.Name) == ".unsafe"
}

func TestFixes(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	write(t, filepath.Join(root, "go.mod"), []byte("module m\n\ngo 1.22\n"))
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

	actions := analyze(t, root)
	for dir, archive := range archives {
		t.Run(dir, func(t *testing.T) {
			variants := actions["m/"+dir]
			fixed := checkPackage(t, variants, func(r engine.Repair) *analysis.SuggestedFix { return r.Safe })
			unsafe := checkPackage(t, variants, func(r engine.Repair) *analysis.SuggestedFix { return r.Unsafe })
			got := &txtar.Archive{Comment: archive.Comment}
			expect := func(name string, text []byte) {
				plain := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
				assert.Equal(t, string(withLineBreaks(name, plain)), string(text), "line breaks")
				formatted, err := format.Source(plain)
				require.NoError(t, err)
				assert.Equal(t, string(formatted), string(plain), "not gofmt-clean")
				got.Files = append(got.Files, txtar.File{Name: name, Data: plain})
			}
			for _, f := range slices.DeleteFunc(slices.Clone(archive.Files), isExpected) {
				got.Files = append(got.Files, f)
				name := filepath.Join(root, dir, f.Name)
				if fixed[name] != nil {
					expect(f.Name+".fixed", fixed[name])
				}
				if unsafe[name] != nil && !bytes.Equal(unsafe[name], fixed[name]) {
					expect(f.Name+".unsafe", unsafe[name])
				}
				if unsafe[name] != nil {
					write(t, name, unsafe[name])
				}
			}
			got.Files = append(got.Files, txtar.File{Name: "repairs", Data: describe(variants[0])})
			if *update {
				write(t, filepath.Join("testdata", dir+".txtar"), txtar.Format(got))
			} else {
				assert.Equal(t, string(txtar.Format(archive)), string(txtar.Format(got)))
			}
		})
	}

	for pkg, variants := range analyze(t, root) {
		for _, d := range variants[0].Diagnostics {
			assert.Empty(t, d.SuggestedFixes, "a second run changes %s", pkg)
			assert.NotEqual(t, "bypass", d.Category, "%s: %s", pkg, d.Message)
		}
	}
}

// describe says in a line what each finding gets.
func describe(action *checker.Action) (text []byte) {
	for _, d := range action.Diagnostics {
		at, repair := action.Package.Fset.Position(d.Pos), action.Result.(*engine.Result).Repair(d)
		if fix := cmp.Or(repair.Safe, repair.Unsafe); fix != nil {
			text = fmt.Appendf(text, "%s:%d: %s\n", filepath.Base(at.Filename), at.Line, fix.Message)
		} else {
			text = fmt.Appendf(text, "%s:%d: no fix: %s\n", filepath.Base(at.Filename), at.Line, repair.Refusal.Why)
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
	pkgs, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: dir, Tests: true,
		Env: append(os.Environ(), "GOWORK=off", "GOFLAGS=", "CGO_ENABLED=0", "GOOS=linux"),
	}, "./...")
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

// checkPackage checks what every driver relies on, and returns the files that the fixes change.
func checkPackage(t *testing.T, variants []*checker.Action, pick func(engine.Repair) *analysis.SuggestedFix) map[string][]byte {
	require.NotEmpty(t, variants[0].Diagnostics)
	var first []edit
	for i, action := range variants {
		var all []edit
		for _, d := range action.Diagnostics {
			require.NotEqual(t, "internal", d.Category, d.Message)
			require.LessOrEqual(t, len(d.SuggestedFixes), 1)
			if fix := pick(action.Result.(*engine.Result).Repair(d)); fix != nil {
				var own []edit
				for _, e := range fix.TextEdits {
					file := action.Package.Fset.File(e.Pos)
					assert.Equal(t, action.Package.Fset.File(d.Pos).Name(), file.Name(), "an edit outside the finding's file")
					own = append(own, edit{file.Name(), file.Offset(e.Pos), file.Offset(e.End), string(e.NewText)})
				}
				assert.NoError(t, typeCheck(action.Package, apply(t, own)), "%q by itself", fix.Message)
				all = append(all, own...)
			}
		}
		if i == 0 {
			first = all
		}
		assert.Equal(t, first, all, "the test variant has other fixes")
	}
	return apply(t, first)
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
func typeCheck(pkg *packages.Package, changed map[string][]byte) error {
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
	for dep := range packages.Postorder([]*packages.Package{pkg}) {
		imports[dep.PkgPath] = dep
	}
	_, err := (&types.Config{Importer: imports, GoVersion: "go1.22"}).Check(pkg.PkgPath, fset, files, nil)
	return err
}
