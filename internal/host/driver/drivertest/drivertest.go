// Package drivertest has a toy analyzer, shaped like zcvet, for testing what
// drives it. Its programs import no standard package, and so load in no time.
package drivertest

import (
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/types/typeutil"
	"golang.org/x/tools/txtar"

	"github.com/zcvet/zcvet/internal/engine"
)

// slowFuncs is the fact: the functions of a package whose comment is "slow".
type slowFuncs struct{ Names []string }

func (*slowFuncs) AFact() {}

// Analyzer returns an analyzer that takes every call of a function for a copy,
// and reports it if that function's comment is "slow". The fix comments the
// call out. It calls visit, if not nil, on each package that it summarises.
func Analyzer(visit func(pkgPath string)) *analysis.Analyzer {
	summary := &analysis.Analyzer{
		Name:       "summary",
		Doc:        "list the slow functions in sight",
		FactTypes:  []analysis.Fact{new(slowFuncs)},
		ResultType: reflect.TypeFor[[]string](),
		Run: func(pass *analysis.Pass) (any, error) {
			if visit != nil {
				visit(pass.Pkg.Path())
			}
			return summarise(pass), nil
		},
	}
	a := &analysis.Analyzer{
		Name:       "toy",
		Doc:        "report calls of slow functions",
		Requires:   []*analysis.Analyzer{summary},
		ResultType: reflect.TypeFor[*engine.Result](),
	}
	check := a.Flags.String("check", "hidden", "the findings' category")
	a.Run = func(pass *analysis.Pass) (any, error) {
		return report(pass, *check, pass.ResultOf[summary].([]string))
	}
	return a
}

func summarise(pass *analysis.Pass) []string {
	var own slowFuncs
	for _, f := range pass.Files {
		for _, decl := range f.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && strings.TrimSpace(fn.Doc.Text()) == "slow" {
				own.Names = append(own.Names, pass.TypesInfo.Defs[fn.Name].(*types.Func).FullName())
			}
		}
	}
	pass.ExportPackageFact(&own)
	names := slices.Clone(own.Names)
	for _, imported := range pass.Pkg.Imports() {
		if fact := new(slowFuncs); pass.ImportPackageFact(imported, fact) {
			names = append(names, fact.Names...)
		}
	}
	return names
}

func report(pass *analysis.Pass, check string, slow []string) (*engine.Result, error) {
	result := new(engine.Result)
	for _, f := range pass.Files {
		file := pass.Fset.File(f.Pos())
		text, err := pass.ReadFile(file.Name())
		if err != nil {
			return nil, err
		}
		for n := range ast.Preorder(f) {
			call, ok := n.(*ast.CallExpr)
			if !ok || typeutil.StaticCallee(pass.TypesInfo, call) == nil {
				continue
			}
			callee := typeutil.StaticCallee(pass.TypesInfo, call)
			verdict := engine.Kernel
			if slices.Contains(slow, callee.FullName()) {
				verdict = engine.UserSpace
				source := text[file.Offset(call.Pos()):file.Offset(call.End())]
				pass.Report(analysis.Diagnostic{
					Pos: call.Pos(), End: call.End(), Category: check, URL: "https://example.com/" + check,
					Message: callee.Name() + " is slow",
					Related: []analysis.RelatedInformation{{Pos: f.Name.Pos(), End: f.Name.End(), Message: "in this package"}},
					SuggestedFixes: []analysis.SuggestedFix{{Message: "Comment it out", TextEdits: []analysis.TextEdit{
						{Pos: call.Pos(), End: call.End(), NewText: []byte("/* " + string(source) + " */")},
					}}},
				})
			}
			result.Copies = append(result.Copies, engine.Copy{
				Pos: call.Pos(), End: call.End(), Call: callee.Name(), Verdict: verdict,
				Cases: []engine.Case{{Verdict: verdict, Steps: []string{"It is called."}}},
			})
		}
	}
	return result, nil
}

// Tree writes the files of a txtar archive to a new folder, whose name has a
// space and an accent, and returns that folder.
func Tree(t testing.TB, archive string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	dir = filepath.Join(dir, "mon café")
	for _, f := range txtar.Parse([]byte(archive)).Files {
		Write(t, filepath.Join(dir, f.Name), string(f.Data))
	}
	return dir
}

// Write writes a file, and the folders above it.
func Write(t testing.TB, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

// Read returns the text of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
