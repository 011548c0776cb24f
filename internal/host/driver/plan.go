package driver

import (
	"cmp"
	"slices"

	"golang.org/x/tools/go/packages"
)

// plan returns the units of the graphs, dependencies first. A unit whose key
// has not changed is that of the last call, with all that was made of it.
func (d *Driver) plan(graphs []*Graph) []*unit {
	inputs := d.survey(graphs)
	var order []*unit
	live := map[key]*unit{}
	for _, g := range graphs {
		unitOf := map[*packages.Package]*unit{}
		for _, p := range g.all {
			u := &unit{meta: p, origin: g.origin(p), home: g.homes[p], goVersion: g.goVersion(p), imports: map[string]*unit{}}
			for path, imported := range p.Imports {
				u.imports[path] = unitOf[imported]
			}
			u.key = d.hash(u, g, inputs[p])
			if live[u.key] == nil { // two graphs may share it
				u = cmp.Or(d.units[u.key], u)
				u.meta, u.named = p, false // let go of an older graph
				u.unsaved = d.hasUnsavedText(u, inputs[p])
				live[u.key], order = u, append(order, u)
			}
			unitOf[p] = live[u.key]
		}
		for _, p := range g.roots {
			unitOf[p].named = true
		}
	}
	d.folders = foldersOf(graphs)
	d.retain(live)
	return order
}

func (d *Driver) hasUnsavedText(u *unit, inputs []string) bool {
	for _, imported := range u.imports {
		if imported.unsaved {
			return true
		}
	}
	return slices.ContainsFunc(inputs, func(path string) bool { return d.digests[path].unsaved })
}

// foldersOf returns the folders of the modules in which a finding may lie: the user's own, and those that are named.
func foldersOf(graphs []*Graph) (folders []string) {
	add := func(p *packages.Package) { folders = append(folders, cmp.Or(module(p).Dir, p.Dir)) }
	for _, g := range graphs {
		for _, p := range g.all {
			if g.origin(p) == own {
				add(p)
			}
		}
		for _, p := range g.roots {
			add(p)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// retain keeps the live units, and older ones that nothing has superseded. A
// half-typed import block drops the dependencies from the graph for a moment,
// and they would take a while to load again.
func (d *Driver) retain(live map[key]*unit) {
	current := map[string]bool{}
	verdicts := map[*unit]bool{}
	for _, u := range live {
		current[u.meta.ID], verdicts[u] = true, true
	}
	var keep func(*unit) bool
	keep = func(u *unit) bool {
		ok, known := verdicts[u]
		if !known {
			ok = !current[u.meta.ID]
			for _, imported := range u.imports {
				ok = ok && keep(imported)
			}
			verdicts[u] = ok
		}
		return ok
	}
	for k, old := range d.units {
		if keep(old) {
			live[k] = old
		}
	}
	d.units = live
}
