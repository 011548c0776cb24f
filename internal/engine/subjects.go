package engine

import (
	"cmp"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
)

// subjectOf returns what a baseline or a fingerprint knows a finding by.
func (s *source) subjectOf(f *check.Finding) Subject {
	subject := Subject{
		Func: f.At.Func, Key: f.Key, Renews: f.OnlyRenews(),
		Reads: f.Directions&check.Reading != 0, Writes: f.Directions&check.Writing != 0,
	}
	if f.Wrapper != nil {
		subject.Wrapper = typeName(f.Wrapper)
	}
	for _, e := range f.Evidence {
		if at := position(e.At); !slices.Contains(subject.Copies, at) {
			subject.Copies = append(subject.Copies, at)
		}
		home := cmp.Or(e.Home, e.At)
		if spoilt := (Spoilt{home.Package + "." + home.Func, position(home)}); !slices.Contains(subject.Spoils, spoilt) {
			subject.Spoils = append(subject.Spoils, spoilt)
		}
	}
	if !s.isInModule(f.At.Package) {
		subject.Entrances = entrances(f)
	}
	return subject
}

// entrances returns where the analysed module asks for the wrapper of a finding, or else leads to its copy.
func entrances(f *check.Finding) (all []Entrance) {
	for _, e := range f.Evidence {
		at := cmp.Or(e.Entrance, e.Local)
		if layer := e.Blocker.Layer; layer != nil {
			at = cmp.Or(layer.Entrance, at)
		}
		if next := (Entrance{at.File, at.Func}); !slices.Contains(all, next) {
			all = append(all, next)
		}
	}
	return all
}

func (s *source) repeats(findings []*check.Finding) (all []Repeat) {
	for _, f := range findings {
		all = append(all, Repeat{s.diagnostic(f, Repair{Advice: f.Advice}), s.subjectOf(f)})
	}
	return all
}
