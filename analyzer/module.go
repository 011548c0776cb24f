package analyzer

import (
	"maps"
	"slices"

	"github.com/zcvet/zcvet/analyzer/internal/check"
	"github.com/zcvet/zcvet/analyzer/internal/confirm"
	"github.com/zcvet/zcvet/analyzer/internal/facts"
)

// A finding lies where the code must change, which may be in a package below the one
// that sees the loss. The lowest package that sees it reports it.

// confirmation returns what is known of a package's copies. No option affects it.
func confirmation(program *facts.Program, path string) *confirm.Result {
	return program.Memo(path, func() any {
		if unit := program.Unit(path); unit != nil {
			return confirm.Package(program, unit)
		}
		return new(confirm.Result)
	}).(*confirm.Result)
}

func checkInput(path string, r *confirm.Result) check.Input {
	return check.Input{Package: path, Sightings: r.Sightings, Escapes: r.Escapes, Wrappers: r.Wrappers}
}

// reportedBelow returns a function that asks the packages on the way to own's copies whether they report a cause.
func reportedBelow(program *facts.Program, module string, config check.Config, own *confirm.Result) func(check.Cause) bool {
	causes := map[string]map[check.Cause]*check.Finding{}
	return func(cause check.Cause) bool {
		sees := map[string]bool{cause.Package(): true}
		var imports func(path string) bool
		imports = func(path string) bool {
			if _, ok := sees[path]; !ok && program.Index(path) != nil {
				sees[path] = slices.ContainsFunc(program.Index(path).Imports, imports)
			}
			return sees[path]
		}
		return slices.ContainsFunc(append([]string{cause.Package()}, slices.Sorted(maps.Keys(own.Through))...), func(path string) bool {
			if index := program.Index(path); index == nil || index.Module != module || path != cause.Package() && cause.Package() != "" && !imports(path) {
				return false
			}
			if causes[path] == nil {
				causes[path] = check.Causes(config, checkInput(path, confirmation(program, path)))
			}
			return causes[path][cause] != nil
		})
	}
}
