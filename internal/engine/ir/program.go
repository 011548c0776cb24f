package ir

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/owner"
)

// An Index is the part of a summary that importing packages need while they
// are summarised themselves. Each list is sorted.
type Index struct {
	Built []string // the exported functions that have a summary
	Leads []string // those that lead to a copy, and the types that have such a method
	Waits []string // the functions that may sleep, block or check a context

	Registers bool // its initializer may store something in another package

	Transports Transports
}

// Transports says what a package does to the transports of HTTP clients.
type Transports struct {
	Custom       bool // it gives a client a RoundTripper, a dialer or a set of protocols of its own
	Protocols    bool // it sets those of a client or a server
	NamesDefault bool // it names the default client or transport
}

// A Header is what is known of a package without reading its functions.
type Header struct {
	Module  string
	Home    owner.Home
	Funcs   int   // how many functions and methods it declares
	Imports Paths // outside the standard library
}

// Paths is a set of import paths. It is one string since go vet decodes
// a header once for each import that leads to its package.
type Paths string

// NewPaths returns the set of paths.
func NewPaths(paths []string) Paths {
	return Paths(strings.Join(slices.Sorted(slices.Values(paths)), " "))
}

// List returns the paths in order.
func (p Paths) List() []string { return strings.Fields(string(p)) }

// IsVast reports whether the package is another module's, and too large to read unless a
// stream goes there. Nearly all such are the generated clients of cloud services.
func (x *Header) IsVast() bool { return x != nil && !x.Home.Editable && x.Funcs > bound.VastFuncs }

// IsNear reports whether the package is the own code of a user who analyses the package with the header own.
func (x *Header) IsNear(own *Header) bool {
	return x != nil && (x.Module == own.Module || own.Home.SharedWith(x.Home))
}

// Has reports whether a list of an Index holds name.
func Has(list []string, name string) bool {
	_, ok := slices.BinarySearch(list, name)
	return ok
}

// A Program gives the summaries of a package's dependencies. Each method
// returns nil for a package that has none. Index and Unit may have to type-check it.
type Program interface {
	Header(path string) *Header
	Index(path string) *Index
	Unit(path string) *Unit
}

// Lookup returns the summary of a function, or nil.
func Lookup(p Program, ref Ref) *Func {
	if u := p.Unit(ref.Pkg); u != nil {
		return u.Func(ref.Name)
	}
	return nil
}
