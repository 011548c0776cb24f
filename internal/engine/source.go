package engine

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A source is the package of one pass, with its summary. The stages of [run] are its methods.
type source struct {
	pass       *analysis.Pass
	program    *facts.Program
	foreign    map[stream.Site]token.Pos // the start of the file, for sites in other packages
	directives []directive.Placed
	ignores    *ignores
	generated  []bool // by file
	faults     []*load.Fault
}

func newSource(pass *analysis.Pass, sum *summary) *source {
	_, faults := sum.lower()
	s := &source{
		pass: pass, program: sum.program, directives: sum.directives(),
		foreign: map[stream.Site]token.Pos{}, faults: slices.Clip(faults),
	}
	for _, file := range pass.Files {
		s.generated = append(s.generated, load.IsGenerated(file))
	}
	s.ignores = s.newIgnores()
	return s
}

func (s *source) path() string    { return s.pass.Pkg.Path() }
func (s *source) isCommand() bool { return s.pass.Pkg.Name() == "main" }

// isInModule reports whether a package belongs to the same module as this one.
func (s *source) isInModule(path string) bool {
	h := s.program.Header(path)
	return h != nil && h.Module == s.program.Header(s.path()).Module
}
