package fix

import (
	"cmp"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Drivers merge the fixes of a file only where edits are equal or apart, and
// golangci-lint applies none outside the finding's own file. So each method gets
// one home, each position one edit, and remedies that cannot be told apart by
// their edits are joined: a fix that has one of them has all.

// A joined is a partition of remedies.
type joined map[*remedy]*remedy

func (j joined) leader(r *remedy) *remedy {
	for j[r] != nil {
		if next := j[j[r]]; next != nil {
			j[r] = next
		}
		r = j[r]
	}
	return r
}

func (j joined) join(remedies ...*remedy) {
	for _, r := range remedies {
		if a, b := j.leader(remedies[0]), j.leader(r); a != b {
			j[b] = a
		}
	}
}

// layOut turns plans into fixes.
func (p *planner) layOut(plans []*plan) {
	byFile := map[*file][]*plan{}
	for _, pl := range p.settle(plans) {
		byFile[pl.file] = append(byFile[pl.file], pl)
	}
	for f, plans := range byFile {
		p.layOutFile(f, plans)
	}
}

// settle gives each method a file, and returns the plans that have all their edits in their own.
// A plan that needs a method from another file leaves all its methods to a plan there.
func (p *planner) settle(plans []*plan) []*plan {
	methodsOf := func(pl *plan) []*remedy {
		return slices.DeleteFunc(slices.Clone(pl.remedies), func(r *remedy) bool { return r.method == nil })
	}
	together := joined{}
	for _, pl := range plans {
		together.join(methodsOf(pl)...)
	}
	isBeside := func(pl *plan) bool { return p.fileAt(methodsOf(pl)[0].method.anchors[0].Pos()) == pl.file }
	hosts := map[*remedy]*plan{}
	for _, pl := range plans {
		if methods := methodsOf(pl); len(methods) > 0 {
			if leader := together.leader(methods[0]); hosts[leader] == nil || isBeside(pl) && !isBeside(hosts[leader]) {
				hosts[leader] = pl
			}
		}
	}
	var settled []*plan
	for _, pl := range plans {
		methods := methodsOf(pl)
		if len(methods) == 0 || hosts[together.leader(methods[0])].file == pl.file {
			settled = append(settled, pl)
			continue
		}
		host := hosts[together.leader(methods[0])]
		if len(methods) == len(pl.remedies) && !slices.ContainsFunc(methods, func(r *remedy) bool { return !r.method.fitsIn(host.file) }) {
			host.remedies = append(host.remedies, methods...)
			pl.offer.Advice = "the fix for " + host.finding.At.String() + " mends this too"
		}
	}
	for _, pl := range settled {
		pl.remedies = remediesOf([]*plan{pl})
		for _, r := range methodsOf(pl) {
			if r.edits == nil {
				r.edits = []edit{p.place(r.method, pl)}
			}
		}
	}
	return settled
}

// place puts a method beside its type if that is in the plan's file, or else after the declaration that has the finding.
func (p *planner) place(m *method, pl *plan) edit {
	at, _ := p.cursor(pl.finding.At)
	anchor := topOf(at).Node()
	for _, decl := range slices.Backward(m.anchors) {
		if p.fileAt(decl.Pos()) == pl.file {
			anchor = decl
		}
	}
	pos := pl.file.after(anchor)
	return edit{span{pos, pos}, "\n\n" + m.code}
}

// A placed is an edit, and the remedy that it is part of.
type placed struct {
	edit
	remedy *remedy
}

func (p *planner) layOutFile(f *file, plans []*plan) {
	plans = withoutOverlaps(plans)
	together := joined{}
	var edits []placed
	for _, e := range editsOf(plans) {
		last := len(edits) - 1
		if last < 0 || edits[last].span != e.span {
			edits = append(edits, e)
			continue
		}
		if together.join(edits[last].remedy, e.remedy); e.pos == e.end {
			edits[last].code += e.code
		}
	}
	imports, importers, ok := p.importEdit(f, edits, together)
	if !ok {
		return
	}

	byLeader := map[*remedy][]analysis.TextEdit{}
	prefix := func(pkg string) string { return p.importOf(f, pkg).prefix() }
	textEdit := func(e edit) analysis.TextEdit {
		return analysis.TextEdit{Pos: e.pos, End: e.end, NewText: []byte(f.withLineBreaks(e.code.resolve(prefix)))}
	}
	for _, e := range edits {
		byLeader[together.leader(e.remedy)] = append(byLeader[together.leader(e.remedy)], textEdit(e.edit))
	}
	needsImports := map[*remedy]bool{}
	for _, r := range importers {
		needsImports[together.leader(r)] = true
	}
	for _, pl := range plans {
		fix := &analysis.SuggestedFix{Message: title(pl.remedies)}
		have, editsImports := map[*remedy]bool{}, false
		for _, r := range pl.remedies {
			if r = together.leader(r); !have[r] {
				have[r], editsImports = true, editsImports || needsImports[r]
				fix.TextEdits = append(fix.TextEdits, byLeader[r]...)
			}
		}
		if editsImports {
			fix.TextEdits = append(fix.TextEdits, textEdit(imports))
		}
		slices.SortFunc(fix.TextEdits, func(a, b analysis.TextEdit) int { return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End)) })
		pl.offer.Fix = fix
	}
}

// editsOf returns the edits of some plans, in the order of the file.
func editsOf(plans []*plan) []placed {
	var all []placed
	for _, r := range remediesOf(plans) {
		for _, e := range r.edits {
			all = append(all, placed{e, r})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Or(cmp.Compare(a.pos, b.pos), cmp.Compare(a.end, b.end)) })
	return all
}

// withoutOverlaps drops the plans that would rewrite the same text in different ways.
func withoutOverlaps(plans []*plan) []*plan {
	clashes := map[*remedy]bool{}
	var reach placed // the edit that ends last so far
	for _, e := range editsOf(plans) {
		if e.pos < reach.end && e.edit != reach.edit {
			clashes[e.remedy], clashes[reach.remedy] = true, true
		}
		if e.end > reach.end {
			reach = e
		}
	}
	return slices.DeleteFunc(plans, func(pl *plan) bool {
		return slices.ContainsFunc(pl.remedies, func(r *remedy) bool { return clashes[r] })
	})
}

// importEdit returns the file's one edit to its imports, and the remedies that need it.
// It joins remedies until the edit is right whichever of them are applied.
func (p *planner) importEdit(f *file, edits []placed, together joined) (_ edit, importers []*remedy, ok bool) {
	needers := map[string][]*remedy{}
	for _, e := range edits {
		for _, spec := range p.importsOf(f, e.code) {
			needers[spec.path] = append(needers[spec.path], e.remedy)
		}
	}
	var add, remove []importSpec
	for _, pkg := range slices.Sorted(maps.Keys(needers)) {
		if spec := p.importOf(f, pkg); spec.have == nil {
			add, importers = append(add, spec), append(importers, needers[pkg]...)
		}
	}
	uses := p.importUses(f)
	for _, pkg := range slices.Sorted(maps.Keys(uses)) {
		deleters := deletersOf(uses[pkg], edits)
		if len(deleters) < len(uses[pkg]) {
			continue
		}
		if len(needers[pkg]) == 0 {
			remove, importers = append(remove, p.importOf(f, pkg)), append(importers, deleters...)
			together.join(deleters...)
		} else if !slices.ContainsFunc(deleters, func(r *remedy) bool { return slices.Contains(needers[pkg], r) }) {
			together.join(deleters[0], needers[pkg][0])
		}
	}
	if len(importers) == 0 {
		return edit{}, nil, true
	}
	if len(add)+len(remove) > 1 {
		together.join(importers...)
	}
	e, ok := f.editImports(add, remove)
	return e, importers, ok
}

// deletersOf returns the remedy that deletes each position, as far as the first that stays.
func deletersOf(positions []token.Pos, edits []placed) []*remedy {
	var deleters []*remedy
	for _, pos := range positions {
		i, _ := slices.BinarySearchFunc(edits, pos, func(e placed, pos token.Pos) int { return cmp.Compare(e.end, pos+1) })
		if i == len(edits) || !edits[i].holds(pos) {
			break
		}
		deleters = append(deleters, edits[i].remedy)
	}
	return deleters
}
