package edit

import (
	"cmp"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Drivers merge the fixes of a file only where their edits are equal or apart.
// So each position gets one edit, and changes that cannot be told apart by
// their edits are joined: a fix that has one of them has all.

// A Change is edits that are made together, and leave the program well typed.
type Change struct {
	Title string
	Edits []Edit
}

// A Layout is the text of one fix. It is zero if the fix clashes with another.
type Layout struct {
	Edits    []analysis.TextEdit
	Packages []string // that its code names
}

// A joined is a partition of changes.
type joined map[*Change]*Change

func (j joined) leader(c *Change) *Change {
	for j[c] != nil {
		if next := j[j[c]]; next != nil {
			j[c] = next
		}
		c = j[c]
	}
	return c
}

func (j joined) join(changes ...*Change) {
	for _, c := range changes {
		if a, b := j.leader(changes[0]), j.leader(c); a != b {
			j[b] = a
		}
	}
}

// A placed is an edit, and the change that it is part of.
type placed struct {
	Edit
	change *Change
}

// LayOut returns the text of each fix, such that any subset of them can be applied. Fixes may share changes.
func LayOut(fileAt func(token.Pos) *File, fixes [][]*Change) []Layout {
	fixes = without(fixes, overlapping(editsOf(fixes)))
	together, own := joined{}, map[*Change][]analysis.TextEdit{}
	for rest := editsOf(fixes); len(rest) > 0; {
		f := fileAt(rest[0].Pos)
		end := slices.IndexFunc(rest, func(e placed) bool { return fileAt(e.Pos) != f })
		if end < 0 {
			end = len(rest)
		}
		if stuck := f.spellAll(rest[:end], together, own); stuck != nil {
			return LayOut(fileAt, without(fixes, stuck))
		}
		rest = rest[end:]
	}

	byLeader := map[*Change]Layout{}
	for _, c := range changesOf(fixes) {
		l := byLeader[together.leader(c)]
		l.Edits = append(l.Edits, own[c]...)
		for _, e := range c.Edits {
			l.Packages = append(l.Packages, e.Code.Packages()...)
		}
		byLeader[together.leader(c)] = l
	}
	layouts := make([]Layout, len(fixes))
	for i, changes := range fixes {
		var all Layout
		for _, c := range changes {
			part := byLeader[together.leader(c)]
			all.Edits, all.Packages = append(all.Edits, part.Edits...), append(all.Packages, part.Packages...)
		}
		order := func(a, b analysis.TextEdit) int { return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End)) }
		slices.SortFunc(all.Edits, order)
		slices.Sort(all.Packages)
		layouts[i].Edits = slices.CompactFunc(all.Edits, func(a, b analysis.TextEdit) bool { return order(a, b) == 0 })
		layouts[i].Packages = slices.Compact(all.Packages)
	}
	return layouts
}

// spellAll adds the text of a file's edits to own, with that of its imports.
// If the imports cannot be edited, it returns the changes that need that.
func (f *File) spellAll(all []placed, together joined, own map[*Change][]analysis.TextEdit) (stuck []*Change) {
	var edits []placed
	for _, e := range all {
		if len(edits) == 0 || edits[len(edits)-1].Span != e.Span {
			edits = append(edits, e)
			own[e.change] = append(own[e.change], analysis.TextEdit{Pos: e.Pos, End: e.End, NewText: []byte(f.spell(e.Edit))})
			continue
		}
		first := &edits[len(edits)-1]
		together.join(first.change, e.change)
		if !strings.Contains(string(first.Code), string(e.Code)) { // two insertions become one
			text := &own[first.change][len(own[first.change])-1].NewText
			*text, first.Code = append(*text, f.spell(e.Edit)...), first.Code+e.Code
		}
	}
	imports, importers, ok := f.importEdit(edits, together)
	if !ok {
		return importers
	}
	for _, c := range importers {
		text := f.withLineBreaks(string(imports.Code))
		own[c] = append(own[c], analysis.TextEdit{Pos: imports.Pos, End: imports.End, NewText: []byte(text)})
	}
	return nil
}

// changesOf lists each change of the fixes once.
func changesOf(fixes [][]*Change) (all []*Change) {
	seen := map[*Change]bool{}
	for _, c := range slices.Concat(fixes...) {
		if !seen[c] {
			seen[c], all = true, append(all, c)
		}
	}
	return all
}

// editsOf returns the edits of the fixes, in the order of the source.
func editsOf(fixes [][]*Change) (all []placed) {
	for _, c := range changesOf(fixes) {
		for _, e := range c.Edits {
			all = append(all, placed{e, c})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End), cmp.Compare(a.change.Title, b.change.Title))
	})
	return all
}

// overlapping returns the changes that would rewrite the same text in different ways.
func overlapping(edits []placed) (clashes []*Change) {
	var reach placed // the edit that ends last so far
	for _, e := range edits {
		if e.Pos < reach.End && e.Edit != reach.Edit {
			clashes = append(clashes, e.change, reach.change)
		}
		if e.End > reach.End {
			reach = e
		}
	}
	return clashes
}

// without empties the fixes that have one of some changes.
func without(fixes [][]*Change, bad []*Change) [][]*Change {
	fixes = slices.Clone(fixes)
	for i, changes := range fixes {
		if slices.ContainsFunc(changes, func(c *Change) bool { return slices.Contains(bad, c) }) {
			fixes[i] = nil
		}
	}
	return fixes
}

// importEdit returns the file's one edit to its imports, and the changes that need it.
// It joins changes until the edit is right whichever of them are applied.
func (f *File) importEdit(edits []placed, together joined) (_ Edit, importers []*Change, ok bool) {
	needers := map[string][]*Change{}
	for _, e := range edits {
		for _, pkg := range e.Code.Packages() {
			needers[pkg] = append(needers[pkg], e.change)
		}
	}
	var add, remove []importSpec
	for _, pkg := range slices.Sorted(maps.Keys(needers)) {
		if spec := f.importOf(pkg); spec.have == nil {
			add, importers = append(add, spec), append(importers, needers[pkg]...)
		}
	}
	uses := f.importUses()
	for _, pkg := range slices.Sorted(maps.Keys(uses)) {
		deleters := deletersOf(uses[pkg], edits)
		if len(deleters) < len(uses[pkg]) {
			continue
		}
		if len(needers[pkg]) == 0 {
			remove, importers = append(remove, f.importOf(pkg)), append(importers, deleters...)
			together.join(deleters...)
		} else if !slices.ContainsFunc(deleters, func(r *Change) bool { return slices.Contains(needers[pkg], r) }) {
			together.join(deleters[0], needers[pkg][0])
		}
	}
	if len(importers) == 0 {
		return Edit{}, nil, true
	}
	if len(add)+len(remove) > 1 {
		together.join(importers...)
	}
	e, ok := f.editImports(add, remove)
	return e, importers, ok
}

// deletersOf returns the change that deletes each position, as far as the first that stays.
func deletersOf(positions []token.Pos, edits []placed) []*Change {
	var deleters []*Change
	for _, pos := range positions {
		i, _ := slices.BinarySearchFunc(edits, pos, func(e placed, pos token.Pos) int { return cmp.Compare(e.End, pos+1) })
		if i == len(edits) || !edits[i].Holds(pos) {
			break
		}
		deleters = append(deleters, edits[i].change)
	}
	return deleters
}
