package engine

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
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

// find reports whether some ignore of a package names a check and passes a test. It marks each such ignore as heeded.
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
		namesCheck := len(d.Checks) == 0 || slices.Contains(d.Checks, string(name))
		if namesCheck && covers(d) {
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

// pins returns the places of the package's //zcvet:require directives.
func (s *source) pins() (all []stream.Site) {
	for _, d := range s.directives {
		if at := s.site(d.Pos, d.End); d.Kind == directive.Require && s.isRead(at) {
			all = append(all, at)
		}
	}
	return all
}

// malformed returns the comments that are meant as directives, and have no effect.
func (s *source) malformed() (all []check.Note) {
	for _, d := range s.directives {
		at, problem := s.site(d.Pos, d.End), cmp.Or(d.Problem, unknownChecks(d.Directive))
		if problem != "" && s.isChecked(at) {
			all = append(all, check.Note{At: at, Message: problem})
		}
	}
	return all
}

// An audit is what the check stale knows of a package's ignores.
type audit struct {
	heeded   []token.Position      // those that have accepted something, in this package or below it
	unheeded []analysis.Diagnostic // those that have not, which an importer may yet need
	stale    []report              // the same in a command, which nothing imports
}

// audit is the check stale. It returns nothing if that is off.
func (s *source) audit(config check.Config, seen observation) (a audit) {
	if !config.Checks[check.Stale] {
		return a
	}
	// An ignore is not stale merely because its check is off.
	every, _ := check.ParseSet("all")
	s.judge(check.Config{Checks: every, Go: config.Go}, seen)

	byText := func(a, b token.Position) int { return strings.Compare(a.String(), b.String()) }
	a.heeded = slices.SortedFunc(maps.Keys(s.ignores.heeded), byText)
	for _, d := range s.directives {
		at := s.site(d.Pos, d.End)
		isInForce := d.Kind == directive.Ignore && unknownChecks(d.Directive) == "" && s.isChecked(at)
		if !isInForce || s.ignores.heeded[token.Position{Filename: at.File, Line: at.Line}] {
			continue
		}
		stale := analysis.Diagnostic{
			Pos: d.Pos, End: d.End, Category: string(check.Stale), URL: check.Stale.URL(),
			Message: "this //zcvet:ignore accepts nothing; delete it",
		}
		if s.isCommand() {
			a.stale = append(a.stale, s.withoutFix(stale))
		} else {
			a.unheeded = append(a.unheeded, stale)
		}
	}
	return a
}

// isRead reports whether a site is in a file of the package other than a test.
func (s *source) isRead(at stream.Site) bool {
	return at.IsValid() && !load.IsTest(s.pass.Fset, s.pass.Files[at.Source])
}

// isChecked reports whether a site of the package is in a file that gets findings.
func (s *source) isChecked(at stream.Site) bool { return s.isRead(at) && !s.generated[at.Source] }
