package engine

import (
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// origins holds the finding that each diagnostic was made from.
type origins map[originKey]*check.Finding

type originKey struct {
	pos     token.Pos
	message string
}

func newOrigins(diagnostics []analysis.Diagnostic, findings []*check.Finding) origins {
	all := origins{}
	for i, f := range findings {
		all[originKey{diagnostics[i].Pos, diagnostics[i].Message}] = f
	}
	return all
}

// subjects returns what each diagnostic is about.
func (s *source) subjects(diagnostics []analysis.Diagnostic, from origins) []Subject {
	all := make([]Subject, len(diagnostics))
	for i, d := range diagnostics {
		all[i].Func = s.site(d.Pos, d.End).Func
		f := from[originKey{d.Pos, d.Message}]
		if f == nil {
			continue
		}
		all[i].Func, all[i].Key = f.At.Func, f.Key
		all[i].Reads, all[i].Writes = f.Directions&check.Reading != 0, f.Directions&check.Writing != 0
		if f.Wrapper != nil {
			all[i].Wrapper = typeName(f.Wrapper)
		}
		for _, e := range f.Evidence {
			if at := position(e.At); !slices.Contains(all[i].Copies, at) {
				all[i].Copies = append(all[i].Copies, at)
			}
		}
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
