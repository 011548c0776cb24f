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
	k := d.mendKey(units, concerned, findings)
	repairs, ok := d.loadRepairs(k)
	if !ok {
		repairs, err = d.repairs(ctx, units, concerned, findings)
		if err != nil {
			return err
		}
		d.saveRepairs(k, units, repairs)
	}
	d.mendedKey, d.mended = k, repairs
	for i, repair := range repairs {
		findings[i].setRepair(repair)
	}
	return nil
}

func (f *Finding) setRepair(r Repair) {
	f.Fix, f.Unsafe, f.Refusal, f.Advice = r.Fix, r.Unsafe, r.Refusal, r.Advice
}

// mendKey returns a hash of all that the repairs of some findings depend on.
func (d *Driver) mendKey(units []*unit, concerned map[*unit]role, findings []*Finding) key {
	h := sha256.New()
	for _, u := range units {
		if concerned[u] != unconcerned {
			h.Write(u.key[:])
		}
	}
	for _, f := range findings {
		fmt.Fprintln(h, f.Package, f.Index)
	}
	d.hashSurroundings(h, units, concerned)
	return key(h.Sum(nil))
}

// loadRepairs returns the repairs of an earlier call or run, by the index of their finding.
func (d *Driver) loadRepairs(k key) (repairs map[int]Repair, ok bool) {
	if k == d.mendedKey && d.mended != nil {
		return d.mended, true
	}
	data, ok := d.cache.get(k, mendEntry+d.options)
	if !ok || gob.NewDecoder(bytes.NewReader(data)).Decode(&repairs) != nil {
		return nil, false
	}
	return repairs, true
}

// saveRepairs stores repairs on the same terms as [Driver.save].
func (d *Driver) saveRepairs(k key, units []*unit, repairs map[int]Repair) {
	if d.tainted.Load() || slices.ContainsFunc(units, func(u *unit) bool { return u.unsaved }) {
		return
	}
	var buf bytes.Buffer
	if gob.NewEncoder(&buf).Encode(repairs) == nil {
		d.cache.put(k, mendEntry+d.options, buf.Bytes())
	}
}

// hashSurroundings writes what fixes depend on besides the source: the excluded files, and each module's copy of package zerocopy.
func (d *Driver) hashSurroundings(h io.Writer, units []*unit, concerned map[*unit]role) {
	seen := map[string]bool{}
	for _, u := range units {
		if concerned[u] == unconcerned {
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
		isOneTree := len(patterns) == 1 && patterns[filepath.Join(dir, "...")]
		isWideEnough := isOneTree && slices.Contains(g.query.Patterns, "./...")
		if len(patterns) == 0 || isWideEnough {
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

// A role is what a package has to do with some fixes.
type role int

const (
	unconcerned role = iota
	sourceOnly       // a package that is affected imports it
	affected         // a fix may change its copies, so its result is needed too
)

// concern returns the roles of the user's packages. Those that findings involve are affected, and so are their importers.
func concern(units []*unit, findings []*Finding) map[*unit]role {
	involved := map[string]bool{}
	for _, f := range findings {
		involved[f.Package] = true
		for _, path := range f.Involves {
			involved[path] = true
		}
	}
	concerned := map[*unit]role{}
	for _, u := range units {
		isAffected := involved[u.meta.PkgPath] || involved[u.meta.ID]
		for _, dep := range u.imports {
			isAffected = isAffected || concerned[dep] == affected
		}
		if u.origin == own && isAffected {
			concerned[u] = affected
		}
	}
	for _, u := range slices.Backward(units) {
		for _, dep := range u.imports {
			if concerned[u] != unconcerned && dep.origin == own {
				concerned[dep] = max(concerned[dep], sourceOnly)
			}
		}
	}
	return concerned
}

// repairs plans the fixes of some findings, and returns them by the index of their finding.
func (d *Driver) repairs(ctx context.Context, units []*unit, concerned map[*unit]role, findings []*Finding) (map[int]Repair, error) {
	d.schedule(ctx, d.jobs(units, func(u *unit) (result, imports bool) {
		return concerned[u] == affected && !d.loadPacked(u), concerned[u] != unconcerned
	}))
	var size uint64
	for u := range concerned {
		size += d.size(u)
	}
	// Nearly all that is allocated from here on stays in use until the end, so a collection would free little.
	const perSourceByte = 80
	defer pacer.Start(100, max(perSourceByte*size, analysisSlack(size)))()

	m := engine.Module{Fset: token.NewFileSet(), Info: newInfo(int(size)), Excluded: d.Excluded, ReadFile: d.readForFix}
	byID, err := d.checkModule(ctx, &m, units, concerned)
	if err != nil {
		return nil, err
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

func (d *Driver) readForFix(path string) ([]byte, error) {
	if _, isAnalysed := d.digests[path]; isAnalysed {
		return d.read(path)
	}
	return d.files.ReadFile(path) // of a copy of package zerocopy that nothing imports yet
}

// checkModule adds to m each unit that is concerned and well typed. It returns their indexes there, by package ID.
func (d *Driver) checkModule(ctx context.Context, m *engine.Module, units []*unit, concerned map[*unit]role) (map[string]int, error) {
	checked, byID := map[*unit]*types.Package{}, map[string]int{}
	for _, u := range units {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if concerned[u] == unconcerned {
			continue
		}
		pkg, files := d.checkInto(m, u, checked)
		checked[u] = pkg
		if pkg == nil {
			continue
		}
		p := engine.ModulePackage{Types: pkg, Files: files, Root: rootOf(u)}
		if concerned[u] == affected && u.result != nil && u.result.HasCopies {
			fixes, err := engine.Unpack(u.result.packed)
			if err != nil {
				return nil, err
			}
			p.Fixes = fixes
		}
		byID[u.meta.ID] = len(m.Packages)
		m.Packages = append(m.Packages, p)
	}
	return byID, nil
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
