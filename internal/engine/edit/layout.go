package edit

import (
	"cmp"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/remedy"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Drivers merge the fixes of a file only where edits are equal or apart, and
// golangci-lint applies none outside the finding's own file. So each method gets
// one home, each position one edit, and remedies that cannot be told apart by
// their edits are joined: a fix that has one of them has all.

// Files finds the file of a position, and the position of a site.
type Files interface {
	File(token.Pos) *File
	Locate(stream.Site) (remedy.Span, string)
}

// A joined is a partition of remedies.
type joined map[*remedy.Remedy]*remedy.Remedy

func (j joined) leader(r *remedy.Remedy) *remedy.Remedy {
	for j[r] != nil {
		if next := j[j[r]]; next != nil {
			j[r] = next
		}
		r = j[r]
	}
	return r
}

func (j joined) join(remedies ...*remedy.Remedy) {
	for _, r := range remedies {
		if a, b := j.leader(remedies[0]), j.leader(r); a != b {
			j[b] = a
		}
	}
}

// A placed is an edit, and the remedy that it is part of.
type placed struct {
	remedy.Edit
	remedy *remedy.Remedy
}

type layout struct {
	files   Files
	plans   []*remedy.Plan
	methods map[*remedy.Remedy]remedy.Edit
}

// LayOut returns the fix of each plan, or nil. It refuses the plans that cannot
// be laid out. Confined fixes stay in the files of their findings.
func LayOut(files Files, plans []*remedy.Plan, confined bool) []*analysis.SuggestedFix {
	l := &layout{files, plans, map[*remedy.Remedy]remedy.Edit{}}
	if confined {
		l.settle()
	}
	for _, pl := range plans {
		for _, r := range methodsOf(pl) {
			if _, ok := l.methods[r]; !ok {
				l.methods[r] = l.place(r.Method, pl, confined)
			}
		}
	}
	l.refuseOverlaps()

	together := joined{}
	own := map[*remedy.Remedy][]analysis.TextEdit{}
	for rest := l.edits(); len(rest) > 0; {
		f := files.File(rest[0].Pos)
		var edits []placed
		for ; len(rest) > 0 && files.File(rest[0].Pos) == f; rest = rest[1:] {
			e, last := rest[0], len(edits)-1
			if last < 0 || edits[last].Span != e.Span {
				edits = append(edits, e)
				own[e.remedy] = append(own[e.remedy], analysis.TextEdit{Pos: e.Pos, End: e.End, NewText: []byte(f.spell(e.Edit))})
			} else if together.join(edits[last].remedy, e.remedy); e.Pos == e.End {
				first := own[edits[last].remedy]
				first[len(first)-1].NewText = append(first[len(first)-1].NewText, f.spell(e.Edit)...)
				edits[last].Code += e.Code
			}
		}
		imports, importers, ok := f.importEdit(edits, together)
		if !ok {
			l.refuse(remedy.Uneditable, func(r *remedy.Remedy) bool { return slices.Contains(importers, r) })
			return LayOut(files, plans, confined)
		}
		for _, r := range importers {
			own[r] = append(own[r], analysis.TextEdit{Pos: imports.Pos, End: imports.End, NewText: []byte(f.withLineBreaks(string(imports.Code)))})
		}
	}

	byLeader := map[*remedy.Remedy][]analysis.TextEdit{}
	for r, edits := range own {
		byLeader[together.leader(r)] = append(byLeader[together.leader(r)], edits...)
	}
	fixes := make([]*analysis.SuggestedFix, len(plans))
	for i, pl := range plans {
		if len(pl.Remedies) == 0 {
			continue
		}
		var edits []analysis.TextEdit
		for _, r := range pl.Remedies {
			edits = append(edits, byLeader[together.leader(r)]...)
		}
		order := func(a, b analysis.TextEdit) int { return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End)) }
		slices.SortFunc(edits, order)
		edits = slices.CompactFunc(edits, func(a, b analysis.TextEdit) bool { return order(a, b) == 0 })
		fixes[i] = &analysis.SuggestedFix{Message: pl.Title(), TextEdits: edits}
	}
	return fixes
}

func methodsOf(pl *remedy.Plan) []*remedy.Remedy {
	return slices.DeleteFunc(slices.Clone(pl.Remedies), func(r *remedy.Remedy) bool { return r.Method == nil })
}

func (l *layout) fileOf(pl *remedy.Plan) *File {
	at, _ := l.files.Locate(pl.Finding.At)
	return l.files.File(at.Pos)
}

// settle leaves each method to the plans of one file. A plan that needs a method
// from another file leaves all its methods to a plan there.
func (l *layout) settle() {
	together := joined{}
	for _, pl := range l.plans {
		together.join(methodsOf(pl)...)
	}
	isBeside := func(pl *remedy.Plan) bool {
		return l.files.File(methodsOf(pl)[0].Method.Anchors[0].Pos) == l.fileOf(pl)
	}
	hosts := map[*remedy.Remedy]*remedy.Plan{}
	for _, pl := range l.plans {
		if methods := methodsOf(pl); len(methods) > 0 {
			if leader := together.leader(methods[0]); hosts[leader] == nil || isBeside(pl) && !isBeside(hosts[leader]) {
				hosts[leader] = pl
			}
		}
	}
	for _, pl := range l.plans {
		methods := methodsOf(pl)
		if len(methods) == 0 {
			continue
		}
		host := hosts[together.leader(methods[0])]
		switch home := l.fileOf(host); {
		case home == l.fileOf(pl):
		case len(methods) < len(pl.Remedies) || slices.ContainsFunc(methods, func(r *remedy.Remedy) bool { return !r.Method.FitsIn(home.Tok.Name()) }):
			pl.Refuse(remedy.Elsewhere.Refuse())
		default:
			host.Remedies, host.Risks = remedy.RemediesOf(host, pl), host.Risks|pl.Risks
			pl.Refuse(remedy.Shared.Of(host.Finding.At.String()))
		}
	}
}

// place puts a method beside its type, or else after the declaration that has the finding.
func (l *layout) place(m *remedy.Method, pl *remedy.Plan, confined bool) remedy.Edit {
	i := slices.IndexFunc(m.Anchors, func(anchor remedy.Span) bool {
		f := l.files.File(anchor.Pos)
		return m.FitsIn(f.Tok.Name()) && (!confined || f == l.fileOf(pl))
	})
	anchor, _ := l.files.Locate(pl.Finding.At)
	if i >= 0 {
		anchor = m.Anchors[i]
	}
	f := l.files.File(anchor.Pos)
	for _, decl := range f.Decls {
		if whole := span(decl.Pos(), decl.End()); whole.Holds(anchor.Pos) {
			anchor = whole
		}
	}
	pos := f.after(anchor)
	return remedy.Edit{Span: span(pos, pos), Code: "\n\n" + method(m)}
}

// edits returns those of all the plans, in the order of the source.
func (l *layout) edits() []placed {
	var all []placed
	for _, r := range remedy.RemediesOf(l.plans...) {
		for _, e := range r.Edits {
			all = append(all, placed{e, r})
		}
		if e, ok := l.methods[r]; ok {
			all = append(all, placed{e, r})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Or(cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.End, b.End)) })
	return all
}

// refuseOverlaps refuses the plans that would rewrite the same text in different ways.
func (l *layout) refuseOverlaps() {
	clashes := map[*remedy.Remedy]bool{}
	var reach placed // the edit that ends last so far
	for _, e := range l.edits() {
		if e.Pos < reach.End && e.Edit != reach.Edit {
			clashes[e.remedy], clashes[reach.remedy] = true, true
		}
		if e.End > reach.End {
			reach = e
		}
	}
	l.refuse(remedy.Overlaps, func(r *remedy.Remedy) bool { return clashes[r] })
}

func (l *layout) refuse(why remedy.Reason, isBad func(*remedy.Remedy) bool) {
	for _, pl := range l.plans {
		if slices.ContainsFunc(pl.Remedies, isBad) {
			pl.Refuse(why.Refuse())
		}
	}
}

// importEdit returns the file's one edit to its imports, and the remedies that need it.
// It joins remedies until the edit is right whichever of them are applied.
func (f *File) importEdit(edits []placed, together joined) (_ remedy.Edit, importers []*remedy.Remedy, ok bool) {
	needers := map[string][]*remedy.Remedy{}
	for _, e := range edits {
		for _, pkg := range e.Code.Packages() {
			needers[pkg] = append(needers[pkg], e.remedy)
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
		} else if !slices.ContainsFunc(deleters, func(r *remedy.Remedy) bool { return slices.Contains(needers[pkg], r) }) {
			together.join(deleters[0], needers[pkg][0])
		}
	}
	if len(importers) == 0 {
		return remedy.Edit{}, nil, true
	}
	if len(add)+len(remove) > 1 {
		together.join(importers...)
	}
	e, ok := f.editImports(add, remove)
	return e, importers, ok
}

// deletersOf returns the remedy that deletes each position, as far as the first that stays.
func deletersOf(positions []token.Pos, edits []placed) []*remedy.Remedy {
	var deleters []*remedy.Remedy
	for _, pos := range positions {
		i, _ := slices.BinarySearchFunc(edits, pos, func(e placed, pos token.Pos) int { return cmp.Compare(e.End, pos+1) })
		if i == len(edits) || !edits[i].Holds(pos) {
			break
		}
		deleters = append(deleters, edits[i].remedy)
	}
	return deleters
}
