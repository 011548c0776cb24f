package load

import "github.com/zcvet/zcvet/internal/engine/ir"

// To ask what an imported package's functions do is to type-check their bodies. So some imports
// are judged by their types alone: any call with a stream in its type may do anything with it.

// Asks reports whether the package may use the index of an import. A sealed package, which is any
// from the module cache, asks none: else to summarise one dependency would take all beneath it.
func (p *Package) Asks(path string) bool { return !p.Sealed && !p.Deps.Header(path).IsVast() }

// IndexOf returns the index of an imported package, or nil if it has none or may not be asked.
func (p *Package) IndexOf(path string) *ir.Index {
	if !p.Asks(path) {
		return nil
	}
	return p.Deps.Index(path)
}

// IsSummarised reports whether an imported package is outside the standard library.
func (p *Package) IsSummarised(path string) bool { return p.Deps.Header(path) != nil }

// IsNear reports whether an imported package is followed as closely as this one.
func (p *Package) IsNear(path string) bool { return !p.Sealed && p.Deps.Header(path).IsNear(&p.Header) }
