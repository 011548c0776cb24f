package load

import "github.com/zcvet/zcvet/analyzer/internal/ir"

// IndexOf returns the index of an imported package, or nil. A sealed package, which is any from the module
// cache, goes by types alone. Else to summarise one dependency would take the function bodies of all beneath it.
func (p *Package) IndexOf(path string) *ir.Index {
	if p.Sealed {
		return nil
	}
	return p.Deps.Index(path)
}

// IsSummarised reports whether an imported package is outside the standard library.
func (p *Package) IsSummarised(path string) bool { return p.Deps.Header(path) != nil }

// IsNear reports whether an imported package is followed as closely as this one.
func (p *Package) IsNear(path string) bool { return !p.Sealed && p.Deps.Header(path).IsNear(p.Module) }
