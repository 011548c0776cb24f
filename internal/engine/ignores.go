package engine

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/directive"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// ignores implements [check.Ignores], and remembers which directives have accepted something.
type ignores struct {
	program ir.Program
	path    string // of the analysed package
	own     []ir.Ignore
	heeded  map[token.Position]bool
}

func (s *source) newIgnores() *ignores {
	return &ignores{s.program, s.pass.Pkg.Path(), load.Ignores(s.pass.Fset, s.pass.Files, s.directives), map[token.Position]bool{}}
}

func (i *ignores) At(name check.Name, at stream.Site) bool {
	return i.find(name, at.Package, func(d ir.Ignore) bool { return d.Source == at.Source && d.From <= at.Offset && at.Offset < d.To })
}

func (i *ignores) OnType(name check.Name, l *stream.Layer) bool {
	return l.TypeName != "" && i.find(name, l.Package, func(d ir.Ignore) bool { return slices.Contains(d.Types, l.TypeName) })
}

func (i *ignores) find(name check.Name, pkg string, covers func(ir.Ignore) bool) (found bool) {
	all := i.own
	if pkg != i.path {
		u := i.program.Unit(pkg)
		if u == nil {
			return false
		}
		all = u.Ignores
	}
	for _, d := range all {
		if covers(d) && (len(d.Checks) == 0 || slices.Contains(d.Checks, string(name))) {
			found, i.heeded[token.Position{Filename: d.File, Line: d.Line}] = true, true
		}
	}
	return found
}

// unknownChecks says what is wrong with the checks that an ignore names, or returns "".
func unknownChecks(d directive.Directive) string {
	var valid []string
	for _, c := range check.All() {
		if c.Name != check.Directive && c.Name != check.Stale {
			valid = append(valid, string(c.Name))
		}
	}
	for _, name := range d.Checks {
		if !slices.Contains(valid, name) {
			return fmt.Sprintf("//zcvet:ignore cannot name %q: want one of %s", name, strings.Join(valid, ", "))
		}
	}
	return ""
}

// addStale adds the ignores that have accepted nothing. Only in a command, which
// nothing imports, is that final; elsewhere an importer may yet need them.
func (s *source) addStale(result *Result) {
	for at := range s.ignores.heeded {
		result.Heeded = append(result.Heeded, at)
	}
	slices.SortFunc(result.Heeded, func(a, b token.Position) int { return strings.Compare(a.String(), b.String()) })
	for _, d := range s.directives {
		at := s.site(d.Pos, d.End)
		if d.Kind != directive.Ignore || !s.isChecked(at) || unknownChecks(d.Directive) != "" ||
			s.ignores.heeded[token.Position{Filename: at.File, Line: at.Line}] {
			continue
		}
		result.Unheeded = append(result.Unheeded, analysis.Diagnostic{
			Pos: d.Pos, End: d.End, Category: string(check.Stale), URL: check.Stale.URL(),
			Message: "this //zcvet:ignore accepts nothing; delete it",
		})
	}
	if s.pass.Pkg.Name() == "main" {
		result.Findings, result.Unheeded = append(result.Findings, result.Unheeded...), nil
		slices.SortStableFunc(result.Findings, func(a, b analysis.Diagnostic) int { return s.order(a.Pos, b.Pos) })
	}
}

// isChecked reports whether a site of the package is in a file that gets findings.
func (s *source) isChecked(at stream.Site) bool {
	return at.IsValid() && !s.generated[at.Source] && !load.IsTest(s.pass.Fset, s.pass.Files[at.Source])
}
