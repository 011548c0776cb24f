package fix

import (
	"go/token"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/edit"
)

// How remedies become the text of fixes.

// insert adds a declaration to a remedy.
func (p *planner) insert(r *remedy, f *file, pos token.Pos, decl code) *Refusal {
	r.Edits = append(r.Edits, edit.Insert(pos, decl))
	return p.localize(r, f)
}

// localize ties the code of a remedy to its file. It refuses if the file cannot name a package that the code needs.
func (p *planner) localize(r *remedy, f *file) *Refusal {
	for i := range r.Edits {
		e := &r.Edits[i]
		if slices.Contains(e.Code.Packages(), "zerocopy") {
			if p.src.ZeroCopy == nil {
				return Elsewhere.Refuse()
			}
			path := p.src.ZeroCopy(f.pkg.Package)
			if path == "" {
				return Occupied.Refuse()
			}
			e.Code = e.Code.Requalify("zerocopy", path)
		}
		if !f.CanSay(e.Code, min(e.Pos, f.FileEnd-1)) {
			return NameTaken.Refuse()
		}
	}
	return nil
}

// layOut returns the fix for each plan, or nil.
func (p *planner) layOut(plans []plan) []*Fix {
	changes := make([][]*edit.Change, len(plans))
	for i, pl := range plans {
		for _, c := range pl {
			if !slices.Contains(changes[i], &c.Change) {
				changes[i] = append(changes[i], &c.Change)
			}
		}
	}
	fixes := make([]*Fix, len(plans))
	for i, layout := range edit.LayOut(func(pos token.Pos) *edit.File { return p.fileAt(pos).File }, changes) {
		if len(layout.Edits) > 0 {
			fixes[i] = &Fix{Imports: layout.Packages}
			fixes[i].Message, fixes[i].TextEdits = title(changes[i]), layout.Edits
			fixes[i].Warn(plans[i].risks()...)
		}
	}
	return fixes
}

// title says what some changes do.
func title(changes []*edit.Change) string {
	const most = 4 // that still read as a sentence
	var titles []string
	for _, c := range changes {
		if !slices.Contains(titles, c.Title) {
			titles = append(titles, c.Title)
		}
	}
	if len(titles) > most {
		titles = append(titles[:most-1], "more")
	}
	text := strings.Join(titles, ", and ")
	return strings.ToUpper(text[:1]) + text[1:]
}
