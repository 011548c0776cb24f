package driver

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/fix/bundle"
	"github.com/zcvet/zcvet/internal/host/pacer"
)

// A pass sees one package, so its fixes stay in one file. Mend plans them again
// with the module's source in sight. That costs a second type-check of the
// packages concerned, so it is done only on request, and its answer is cached.

// A Repair is what can be done about a finding.
type Repair struct {
	Fix     *Fix // the one that the options ask for, or nil
	Unsafe  *Fix // one with a risk: that of -unsafe-fixes, or else one that does without package zerocopy
	Refusal *engine.Refusal
	Advice  string
}

// Mend returns findings of the last call of Analyze, each with the repair that the whole module allows.
func (d *Driver) Mend(ctx context.Context, findings []Finding) ([]Finding, error) {
	findings = slices.Clone(findings)
	var mendable []*Finding
	for i, f := range findings {
		named := func(g *Graph) bool {
			return slices.ContainsFunc(g.roots, func(p *packages.Package) bool { return p.ID == f.Package })
		}
		if len(f.Involves) > 0 && slices.ContainsFunc(d.graphs, named) {
			mendable = append(mendable, &findings[i])
		}
	}
	if len(mendable) == 0 || flagValues(d.analyzer) != d.options {
		return findings, nil
	}
	return findings, d.mend(ctx, mendable)
}

func (d *Driver) mend(ctx context.Context, findings []*Finding) error {
	graphs, err := d.widen(ctx)
	if err != nil {
		return err
	}
	units := d.plan(graphs)
	concerned := concern(units, findings)

	h := sha256.New()
	for _, u := range units {
		if concerned[u] != nil {
			h.Write(u.key[:])
		}
	}
	for _, f := range findings {
		fmt.Fprintln(h, f.Package, f.Index)
	}
	d.hashSurroundings(h, units, concerned)
	k, unsaved := key(h.Sum(nil)), slices.ContainsFunc(units, func(u *unit) bool { return u.unsaved })
	var repairs map[int]Repair // by index in findings
	if data, ok := d.cache.get(k, mendEntry+d.options); k == d.mendedKey && d.mended != nil {
		repairs = d.mended
	} else if !ok || gob.NewDecoder(bytes.NewReader(data)).Decode(&repairs) != nil {
		if repairs, err = d.repairs(ctx, units, concerned, findings); err != nil {
			return err
		}
		var buf bytes.Buffer
		if !unsaved && !d.spoiled.Load() && gob.NewEncoder(&buf).Encode(repairs) == nil {
			d.cache.put(k, mendEntry+d.options, buf.Bytes())
		}
	}
	d.mendedKey, d.mended = k, repairs
	for i, repair := range repairs {
		f := findings[i]
		f.Fix, f.Unsafe, f.Refusal, f.Advice = repair.Fix, repair.Unsafe, repair.Refusal, repair.Advice
	}
	return nil
}

// hashSurroundings writes what fixes depend on besides the source: the excluded files, and each module's copy of package zerocopy.
func (d *Driver) hashSurroundings(h io.Writer, units []*unit, concerned map[*unit]*part) {
	seen := map[string]bool{}
	for _, u := range units {
		if concerned[u] == nil {
			continue
		}
		for _, file := range u.meta.CompiledGoFiles {
			fmt.Fprint(h, d.Excluded != nil && d.Excluded(file))
		}
		if root := rootOf(u).Dir; root != "" && !seen[root] {
			seen[root] = true
			files, err := bundle.Sync(root, d.files.ReadFile)
			fmt.Fprintf(h, "%q %v", files, err)
		}
	}
}

// OwnPackages returns the user's packages in the last call of Analyze.
func (d *Driver) OwnPackages() (all []*packages.Package) {
	for _, g := range d.graphs {
		for _, p := range g.all {
			if g.origin(p) == own {
				all = append(all, p)
			}
		}
	}
	return all
}

func rootOf(u *unit) engine.Root {
	if m := u.meta.Module; m != nil {
		return engine.Root{Path: m.Path, Dir: m.Dir}
	}
	return engine.Root{}
}

const mendEntry = "repairs" // and the options

// widen returns graphs that name all the packages of the user's modules.
func (d *Driver) widen(ctx context.Context) ([]*Graph, error) {
	graphs := slices.Clone(d.graphs)
	for _, g := range d.graphs {
		patterns := map[string]bool{}
		for _, p := range g.all {
			switch m := p.Module; {
			case m != nil && m.Main:
				patterns[filepath.Join(m.Dir, "...")] = true
			case m != nil && g.origin(p) == own:
				patterns[m.Path+"/..."] = true // the go command takes no folder of a replaced module
			}
		}
		for _, dir := range g.env.WorkModules() {
			patterns[filepath.Join(dir, "...")] = true
		}
		dir, _ := filepath.Abs(g.query.Dir)
		if len(patterns) == 0 || len(patterns) == 1 && patterns[filepath.Join(dir, "...")] && slices.Contains(g.query.Patterns, "./...") {
			continue
		}
		q := g.query
		q.Patterns = slices.Sorted(maps.Keys(patterns))
		wide, err := List(ctx, q, d.files)
		if err != nil {
			return nil, err
		}
		graphs = append(graphs, wide)
	}
	return graphs, nil
}

// A part is what a package has to do with some fixes.
type part struct {
	analysed bool // its copies may be changed; otherwise only its source is needed
}

// concern returns the user's packages that findings involve, those that import them, and all that these import.
func concern(units []*unit, findings []*Finding) map[*unit]*part {
	involved := map[string]bool{}
	for _, f := range findings {
		involved[f.Package] = true
		for _, path := range f.Involves {
			involved[path] = true
		}
	}
	concerned := map[*unit]*part{}
	for _, u := range units {
		importer := slices.ContainsFunc(slices.Collect(maps.Values(u.imports)), func(dep *unit) bool { return concerned[dep] != nil })
		if u.origin == own && (importer || involved[u.meta.PkgPath] || involved[u.meta.ID]) {
			concerned[u] = &part{analysed: true}
		}
	}
	for _, u := range slices.Backward(units) {
		for _, dep := range u.imports {
			if concerned[u] != nil && concerned[dep] == nil && dep.origin == own {
				concerned[dep] = new(part)
			}
		}
	}
	return concerned
}

// repairs plans the fixes of some findings.
func (d *Driver) repairs(ctx context.Context, units []*unit, concerned map[*unit]*part, findings []*Finding) (map[int]Repair, error) {
	d.schedule(ctx, d.jobs(units, func(u *unit) (result, imports bool) {
		p := concerned[u]
		return p != nil && p.analysed && !d.loadPacked(u), p != nil
	}))
	var size uint64
	for u := range concerned {
		size += d.size(u)
	}
	defer pacer.Start(100, analysisSlack(size))()
	m := engine.Module{Fset: token.NewFileSet(), Info: newInfo(int(size) / 2), Excluded: d.Excluded, ReadFile: func(path string) ([]byte, error) {
		if _, isAnalysed := d.digests[path]; isAnalysed {
			return d.read(path)
		}
		return d.files.ReadFile(path) // of a copy of package zerocopy that nothing imports yet
	}}
	checked, byID := map[*unit]*types.Package{}, map[string]int{}
	for _, u := range units {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if concerned[u] == nil {
			continue
		}
		pkg, files := d.checkInto(&m, u, checked)
		if checked[u] = pkg; pkg == nil {
			continue
		}
		byID[u.meta.ID] = len(m.Packages)
		p := engine.ModulePackage{Types: pkg, Files: files, Root: rootOf(u)}
		if concerned[u].analysed && u.result != nil && u.result.Matters {
			var err error
			if p.Fixes, err = engine.Unpack(u.result.packed); err != nil {
				return nil, err
			}
		}
		m.Packages = append(m.Packages, p)
	}
	for _, f := range findings {
		if i, ok := byID[f.Package]; ok {
			m.Packages[i].Mend = append(m.Packages[i].Mend, f.Index)
		}
	}
	mended, err := engine.Mend(m)
	if err != nil {
		return nil, err
	}
	repairs := map[int]Repair{}
	for k, f := range findings {
		if i, ok := byID[f.Package]; ok {
			if repair, ok := mended[i][f.Index]; ok {
				repairs[k] = newRepair(m.Fset, repair)
			}
		}
	}
	return repairs, nil
}

// checkInto type-checks a unit as part of a module. It returns nil if that fails.
func (d *Driver) checkInto(m *engine.Module, u *unit, checked map[*unit]*types.Package) (*types.Package, []*ast.File) {
	var files []*ast.File
	for _, path := range u.meta.CompiledGoFiles {
		text, err := d.read(path)
		if err != nil {
			return nil, nil
		}
		f, err := parser.ParseFile(m.Fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, nil
		}
		files = append(files, f)
	}
	cfg := &types.Config{Sizes: u.meta.TypesSizes, GoVersion: u.goVersion, Importer: importFunc(func(path string) *types.Package {
		dep := u.imports[path]
		if pkg, ok := checked[dep]; ok || dep == nil {
			return pkg
		}
		return dep.types
	})}
	pkg, err := cfg.Check(u.meta.PkgPath, m.Fset, files, m.Info)
	if err != nil || len(u.errors) > 0 {
		return nil, nil
	}
	return pkg, files
}

type importFunc func(path string) *types.Package

func (find importFunc) Import(path string) (*types.Package, error) {
	if pkg := find(path); pkg != nil {
		return pkg, nil
	}
	return nil, fmt.Errorf("%s has errors", path)
}

func newRepair(fset *token.FileSet, r engine.Repair) Repair {
	return Repair{Fix: newFix(fset, r.Fix), Unsafe: newFix(fset, r.Unsafe), Refusal: r.Refusal, Advice: r.Advice}
}

// newFix returns nil for a fix that edits cgo's output, which says nothing sure about its input.
// The go command keeps those files in its cache, under names of its own.
func newFix(fset *token.FileSet, suggested *engine.Fix) *Fix {
	if suggested == nil {
		return nil
	}
	fix := &Fix{Message: suggested.Message, Risk: suggested.Risk}
	for _, e := range suggested.TextEdits {
		from, to := fset.PositionFor(e.Pos, false), fset.PositionFor(max(e.Pos, e.End), false)
		if filepath.Ext(from.Filename) != ".go" {
			return nil
		}
		span := Span{from.Filename, Point{from.Line, from.Column}, Point{to.Line, to.Column}}
		fix.Edits = append(fix.Edits, Edit{span, Shown{fset.Position(e.Pos), fset.Position(max(e.Pos, e.End))}, string(e.NewText)})
	}
	return fix
}
