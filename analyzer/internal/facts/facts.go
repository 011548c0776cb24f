// Package facts carries summaries from each package to those that import it.
//
// Under go vet a package gets the facts of its direct imports only. So each
// package has one fact, which holds its own summary and passes on those of its
// dependencies. A summary is encoded only if a driver asks, and decoded only
// when the analysis reaches into it.
package facts

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"sync"

	"github.com/zcvet/zcvet/analyzer/internal/ir"
)

// A Fact is what a package passes to its importers. It never changes.
type Fact struct {
	Toolchain string // the Go version of the standard library, such as "go1.26"
	Packages  []*Package
}

// AFact marks the type as an analysis.Fact.
func (*Fact) AFact() {}

func (f *Fact) String() string { return fmt.Sprintf("summaries(%d)", len(f.Packages)) }

// A Package is the summary of one package.
type Package struct {
	Path  string
	Index *lazy[ir.Index]
	Unit  *lazy[ir.Unit] // nil if nothing in it can affect a copy
}

// A lazy holds a value, its encoding, or both.
type lazy[T any] struct {
	mu    sync.Mutex
	value *T
	data  []byte
}

func (l *lazy[T]) GobEncode() ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.data == nil {
		var buf bytes.Buffer
		if err := gob.NewEncoder(&buf).Encode(l.value); err != nil {
			return nil, err
		}
		l.data = buf.Bytes()
	}
	return l.data, nil
}

func (l *lazy[T]) GobDecode(data []byte) error {
	l.data = bytes.Clone(data)
	return nil
}

func (l *lazy[T]) get() *T {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.value == nil {
		value := new(T)
		if err := gob.NewDecoder(bytes.NewReader(l.data)).Decode(value); err != nil {
			// Drivers key their caches on the binary, so this one wrote it.
			panic(fmt.Errorf("decoding a summary: %w", err))
		}
		if unit, ok := any(value).(*ir.Unit); ok {
			unit.Link()
		}
		l.value = value
	}
	return l.value
}

// A Program is the summaries that one package can see. It implements [ir.Program].
type Program struct {
	Fact
	byPath map[string]*Package
}

// Merge returns the program made of the facts of a package's imports.
func Merge(imports []*Fact) *Program {
	p := &Program{byPath: map[string]*Package{}}
	for _, fact := range imports {
		p.Toolchain = max(p.Toolchain, fact.Toolchain)
		for _, pkg := range fact.Packages {
			if p.byPath[pkg.Path] == nil {
				p.add(pkg)
			}
		}
	}
	return p
}

// Add enters the summary of the package itself. The unit may be nil.
func (p *Program) Add(path string, index *ir.Index, unit *ir.Unit) {
	pkg := &Package{Path: path, Index: &lazy[ir.Index]{value: index}}
	if unit != nil {
		pkg.Unit = &lazy[ir.Unit]{value: unit}
	}
	p.add(pkg)
}

func (p *Program) add(pkg *Package) {
	p.byPath[pkg.Path] = pkg
	p.Packages = append(p.Packages, pkg)
}

// Index implements [ir.Program].
func (p *Program) Index(path string) *ir.Index {
	if pkg := p.byPath[path]; pkg != nil {
		return pkg.Index.get()
	}
	return nil
}

// Unit implements [ir.Program].
func (p *Program) Unit(path string) *ir.Unit {
	if pkg := p.byPath[path]; pkg != nil {
		return pkg.Unit.get()
	}
	return nil
}
