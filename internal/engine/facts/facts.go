// Package facts carries summaries from each package to those that import it.
//
// Under go vet a package gets the facts of its direct imports only. So each
// package has one fact, which holds its own summary and passes on those of its
// dependencies. A summary is made, encoded or decoded only when a driver or the
// analysis asks for it: most of a large program's dependencies are never reached.
package facts

import (
	"fmt"
	"slices"
	"sync"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// Format is the version of facts. Raise it when their layout or meaning changes.
const Format = 14

// A Fact is what a package passes to its importers. It never changes.
type Fact struct {
	Format    int        // zero in the facts of releases that had none
	Toolchain string     // the Go version of the standard library, such as "go1.26"
	Packages  []*Package // the package itself is last
}

// AFact marks the type as an analysis.Fact.
func (*Fact) AFact() {}

func (f *Fact) String() string { return fmt.Sprintf("summaries(%d)", len(f.Packages)) }

// A Package is the summary of one package.
type Package struct {
	Path   string
	Header ir.Header
	Index  *lazy[ir.Index]
	Unit   *lazy[ir.Unit] // holds nil if nothing in it can affect a copy

	once sync.Once
	memo any
}

// A Program is the summaries that one package can see. It implements [ir.Program].
type Program struct {
	Fact
	imported map[string]*Package
	direct   []string // the packages that are imported, and have a summary
	own      *Package
}

// Merge returns the program made of the facts of a package's imports.
func Merge(imports []*Fact) *Program {
	p := &Program{Fact: Fact{Format: Format}, imported: map[string]*Package{}}
	for _, fact := range imports {
		p.Toolchain = max(p.Toolchain, fact.Toolchain)
		if n := len(fact.Packages); n > 0 {
			p.direct = append(p.direct, fact.Packages[n-1].Path)
		}
		for _, pkg := range fact.Packages {
			if p.imported[pkg.Path] == nil {
				p.imported[pkg.Path], p.Packages = pkg, append(p.Packages, pkg)
			}
		}
	}
	return p
}

// With returns p and the package itself, whose header gets its imports from p. The
// functions that make its summary are called at most once, and may use p.
func (p *Program) With(path string, h ir.Header, index func() *ir.Index, unit func() *ir.Unit) *Program {
	h.Imports = ir.NewPaths(p.direct)
	own := &Package{Path: path, Header: h, Index: &lazy[ir.Index]{make: index}, Unit: &lazy[ir.Unit]{make: unit}}
	return &Program{Fact: Fact{Format, p.Toolchain, append(slices.Clip(p.Packages), own)}, imported: p.imported, own: own}
}

func (p *Program) lookup(path string) *Package {
	if p.own != nil && p.own.Path == path {
		return p.own
	}
	return p.imported[path]
}

// Header implements [ir.Program].
func (p *Program) Header(path string) *ir.Header {
	if pkg := p.lookup(path); pkg != nil {
		return &pkg.Header
	}
	return nil
}

// Index implements [ir.Program].
func (p *Program) Index(path string) *ir.Index {
	if pkg := p.lookup(path); pkg != nil {
		return pkg.Index.get()
	}
	return nil
}

// Unit implements [ir.Program].
func (p *Program) Unit(path string) *ir.Unit {
	if pkg := p.lookup(path); pkg != nil {
		return pkg.Unit.get()
	}
	return nil
}

// Memo returns what compute makes of a package. Passes that share the package's fact call it once.
func (p *Program) Memo(path string, compute func() any) any {
	pkg := p.lookup(path)
	pkg.once.Do(func() { pkg.memo = compute() })
	return pkg.memo
}
