package driver

import (
	"cmp"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine/owner"
)

// An origin says whose code a package is.
type origin int

const (
	own        origin = iota // the user edits it; see package owner
	dependency               // someone else's
	std
)

// findHomes looks up where each package of g is kept.
func (g *Graph) findHomes() {
	g.homes = map[*packages.Package]owner.Home{}
	for _, p := range g.all {
		if g.isStd(p) {
			continue
		}
		home := owner.Of(module(p), cmp.Or(p.GoFiles...))
		g.homes[p] = home
		if home.Main && !slices.Contains(g.mains, home) {
			g.mains = append(g.mains, home)
		}
	}
	// The query may name only packages of a replaced module, which then import none of the main one.
	if len(g.mains) == 0 {
		g.mains = append(g.mains, owner.Of(&analysis.Module{Path: "main"}, g.env.GOMOD))
	}
}

func (g *Graph) isStd(p *packages.Package) bool {
	if p.Module != nil {
		return false
	}
	if p.PkgPath == "unsafe" || g.env.InToolchain(p.Dir) {
		return true
	}
	return p.Dir != "" && owner.InToolchain(p.Dir) // a build system may bring a toolchain of its own
}

func (g *Graph) origin(p *packages.Package) origin {
	home := g.homes[p]
	switch {
	case g.isStd(p):
		return std
	case p.Module == nil && home.Editable, slices.ContainsFunc(g.mains, home.SharedWith):
		return own
	}
	return dependency
}
