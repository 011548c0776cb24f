package driver

import (
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// LikelyCause says why the packages of an outcome may have failed to load, if their folders show a reason.
// One missing file makes hundreds of errors, none of which names it.
func (g *Graph) LikelyCause(o *Outcome) string {
	if len(o.Errors) == 0 {
		return ""
	}
	says := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(o.Errors, func(e Error) bool { return pattern.MatchString(e.Message) })
	}
	suspects := g.suspects(o)
	if says(missingName) || says(allExcluded) {
		if i := slices.IndexFunc(suspects, needsCgo); i >= 0 && g.env.CGO_ENABLED == "0" {
			return "cgo is off, and " + suspects[i].ID + " has files that need it; install a C compiler, and set CGO_ENABLED=1"
		}
	}
	if says(missingName) || says(missingFile) {
		for _, p := range suspects {
			if sign := g.signOfGenerator(p); sign != "" {
				return "generated files may be missing, since " + p.ID + " has " + sign + "; run go generate, or the build's own step"
			}
		}
	}
	switch {
	case says(missingFile):
		return "a file or package is missing; if it is generated or built, make it first"
	case says(allExcluded):
		return "build constraints leave out a whole package; try -tags, or another GOOS"
	}
	return ""
}

var (
	missingName = regexp.MustCompile(`undefined|has no field or method`)
	missingFile = regexp.MustCompile(`no matching files found|no required module provides|is not in std|no (non-test )?Go files`)
	allExcluded = regexp.MustCompile(`build constraints exclude all Go files`)
)

// suspects returns the packages that failed, and then what they import from modules.
func (g *Graph) suspects(o *Outcome) []*packages.Package {
	failed := map[string]bool{}
	for _, p := range o.Packages {
		failed[p.ID] = !p.Analysed
	}
	var first, imported []*packages.Package
	for _, p := range g.all {
		if !failed[p.ID] {
			continue
		}
		first = append(first, p)
		for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
			if dep := p.Imports[path]; dep.Module != nil {
				imported = append(imported, dep)
			}
		}
	}
	return append(first, imported...)
}

func needsCgo(p *packages.Package) bool {
	return slices.ContainsFunc(p.IgnoredFiles, func(name string) bool {
		f, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return false
		}
		for _, spec := range f.Imports {
			if spec.Path.Value == `"C"` {
				return true
			}
		}
		return false
	})
}

// signOfGenerator returns what shows that some of a package's files are not written by hand, or "".
func (g *Graph) signOfGenerator(p *packages.Package) string {
	if g.env.ReadOnly(p.Dir) {
		return "" // a published module is complete
	}
	for _, name := range p.GoFiles {
		if text, _ := os.ReadFile(name); strings.Contains(string(text), "\n//go:generate ") {
			return "a //go:generate line"
		}
	}
	entries, _ := os.ReadDir(p.Dir)
	for _, e := range entries {
		if slices.Contains([]string{".proto", ".templ", ".y"}, filepath.Ext(e.Name())) {
			return e.Name()
		}
	}
	return ""
}
