package driver

import (
	"slices"

	"golang.org/x/tools/go/packages"
)

// Narrow returns g with only those of its named packages that lie in dirs, or
// import one that does, directly or not. A finding in a package may come from the
// one that wires it to a copy, and from no other.
func (g *Graph) Narrow(dirs []string) *Graph {
	reaches := map[*packages.Package]bool{}
	for _, p := range g.all {
		isUnsaved := p.Dir == "" && slices.Contains(g.roots, p) // it has no folder yet
		reaches[p] = isUnsaved || slices.Contains(dirs, p.Dir)
		for _, imported := range p.Imports {
			reaches[p] = reaches[p] || reaches[imported]
		}
	}
	narrow := *g
	narrow.roots = slices.DeleteFunc(slices.Clone(g.roots), func(p *packages.Package) bool { return !reaches[p] })
	narrow.all = nil
	packages.Visit(narrow.roots, nil, func(p *packages.Package) { narrow.all = append(narrow.all, p) })
	return &narrow
}
