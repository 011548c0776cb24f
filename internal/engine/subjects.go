package engine

import (
	"cmp"
	"go/token"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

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

func position(at stream.Site) token.Position {
	return token.Position{Filename: at.File, Offset: at.Offset, Line: at.Line, Column: at.Column}
}

// typeName names the type of s in the same way whichever package is analysed.
func typeName(s *stream.Stream) string {
	if s.Layer == nil || s.Layer.Std || s.Layer.TypeName == "" {
		return s.Name
	}
	name := s.Layer.Package + "." + s.Layer.TypeName
	if strings.HasPrefix(s.Name, "*") {
		return "*" + name
	}
	return name
}

func newPart(s *stream.Stream) Part {
	p := Part{Description: describe(s), Position: position(s.Made), Role: role(s), Type: typeName(s)}
	if l := s.Layer; l != nil {
		p.Basis = l.Basis
		if l.Use == stream.Controls || l.Use == stream.Needs {
			p.Needs = l.Why
		}
	}
	return p
}

func role(s *stream.Stream) Role {
	switch {
	case s.Kind.IsFile():
		return RoleFile
	case s.Kind.IsSocket():
		return RoleSocket
	case s.Kind == stream.Wrapper:
		return RoleWrapper
	case s.Kind == stream.Limit:
		return RoleLimit
	case s.Kind == stream.Response, s.Kind == stream.Request:
		return RoleHTTP
	case s.Kind == stream.Memory:
		return RoleMemory
	case s.Kind == stream.Open:
		return RoleOpen
	}
	return RoleUnknown
}
