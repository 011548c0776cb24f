package engine

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/lower"
	"github.com/zcvet/zcvet/internal/engine/owner"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// summarizer is the part of the analysis that runs on every dependency. No
// option affects it, so all instances share it.
var summarizer = &analysis.Analyzer{
	Name:       "zcvetsummary",
	Doc:        "summarize what each function does with streams, for zcvet",
	FactTypes:  []analysis.Fact{new(facts.Fact)},
	ResultType: reflect.TypeFor[*summary](),
	Run: func(pass *analysis.Pass) (any, error) {
		if err := checkFormat(pass); err != nil {
			return nil, err
		}
		return summarize(pass), nil
	},
}

// A summary is the summarizer's result. The work is done when it is first asked for.
type summary struct {
	program    *facts.Program
	directives func() []directive.Placed
	lower      func() (*ir.Unit, []*load.Fault) // the unit is nil if nothing in the package can affect a copy
}

// summarize returns nil for a package of the standard library.
func summarize(pass *analysis.Pass) *summary {
	if isStd(pass) {
		// The standard library is modelled, not analysed. Only it knows its own version,
		// which the packages that streams come from pass on. Every fact costs each importer.
		hasStreams := slices.Contains([]string{"io", "net", "net/http", "os"}, pass.Pkg.Path())
		if version := pass.Pkg.GoVersion(); version != "" && hasStreams {
			pass.ExportPackageFact(&facts.Fact{Format: facts.Format, Toolchain: version})
		}
		return nil
	}

	// A driver may take the pass apart once it has run.
	pkg := &load.Package{Fset: pass.Fset, Files: pass.Files, Types: pass.Pkg, Info: pass.TypesInfo, Header: header(pass)}
	var imported []*facts.Fact
	for _, dep := range pkg.Imports() {
		if fact := new(facts.Fact); pass.ImportPackageFact(dep, fact) {
			imported = append(imported, fact)
		}
	}
	deps := facts.Merge(imported)
	pkg.Deps, pkg.Sealed = deps, !pkg.Header.Home.Editable
	selection := sync.OnceValue(func() *load.Selection {
		pkg.Shapes, pkg.Directives = shape.NewClassifier(pkg.Types, pkg), directive.Scan(pkg.Fset, pkg.Files)
		return load.Select(pkg)
	})
	s := &summary{
		directives: func() []directive.Placed { return selection().Directives },
		lower:      sync.OnceValues(func() (*ir.Unit, []*load.Fault) { return lower.Package(selection()) }),
	}
	s.program = deps.With(pkg.Types.Path(), pkg.Header, func() *ir.Index { return selection().Index() }, func() *ir.Unit {
		unit, _ := s.lower()
		return unit
	})
	pass.ExportPackageFact(&facts.Fact{Format: facts.Format, Toolchain: s.program.Toolchain, Packages: s.program.Packages})
	return s
}

// header returns what importers know of the package before they ask for its summary.
func header(pass *analysis.Pass) (h ir.Header) {
	if pass.Module != nil {
		h.Module = pass.Module.Path
	}
	source := ""
	for _, f := range pass.Files {
		for _, decl := range f.Decls {
			if _, isFunc := decl.(*ast.FuncDecl); isFunc {
				h.Funcs++
			}
		}
		if source == "" {
			source = sourceFile(pass.Fset, f)
		}
	}
	h.Home = owner.Of(pass.Module, source)
	return h
}

// sourceFile returns the name of the file that the user edits to change f, or "" if there is none.
// cgo's output lies in the build cache. What it translates has a //line comment, and what it adds has none.
func sourceFile(fset *token.FileSet, f *ast.File) string {
	name := fset.PositionFor(f.Package, false).Filename
	if isCgoOutput(name) {
		name = fset.Position(f.Package).Filename
	}
	if isCgoOutput(name) {
		return ""
	}
	return name
}

func isCgoOutput(name string) bool {
	base := filepath.Base(name)
	return filepath.Ext(base) != ".go" || strings.HasPrefix(base, "_cgo_") || strings.HasSuffix(base, ".cgo1.go")
}
