package engine

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/misuse"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// syntax returns the package as the checks on hand-written copies read it.
func (s *source) syntax(sightings []*stream.Sighting) *misuse.Source {
	pkg := &misuse.Package{
		Fset: s.pass.Fset, Info: s.pass.TypesInfo, Site: s.site, Copies: map[token.Pos][]*stream.Sighting{},
		Files: slices.DeleteFunc(slices.Clone(s.pass.Files), func(f *ast.File) bool { return load.IsTest(s.pass.Fset, f) }),
	}
	for _, sighting := range sightings {
		isMadeHere := sighting.At == sighting.Local && sighting.At.Package == s.path()
		if isMadeHere && !sighting.Trial {
			_, end := s.span(sighting.At)
			pkg.Copies[end] = append(pkg.Copies[end], sighting)
		}
	}
	return misuse.Read(pkg)
}

// explicitCopy returns a system call of the program's own as a copy.
func explicitCopy(c misuse.Call) Copy {
	return Copy{Pos: c.At.Pos(), End: c.At.End(), Call: c.Func, Verdict: Kernel, Cases: []Case{{
		Source:      []Part{{Description: "the descriptor " + c.Source}},
		Destination: []Part{{Description: "the descriptor " + c.Destination}},
		Steps:       []string{"The program makes the system call itself."},
		Verdict:     Kernel, Syscall: c.Syscall,
	}}}
}
