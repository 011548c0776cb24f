package engine

import (
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A finding lies where the code must change, which may be in a package below the one
// that sees the loss. The lowest package that sees it reports it.

// confirmation returns what is known of a package's copies. No option affects it.
func confirmation(program *facts.Program, path string, proofs confirm.Proofs) *confirm.Result {
	work := func() any {
		if unit := program.Unit(path); unit != nil {
			return confirm.Package(program, unit, proofs)
		}
		return new(confirm.Result)
	}
	if proofs == confirm.AllProofs {
		return work().(*confirm.Result) // no importer asks for these
	}
	return program.Memo(path, work).(*confirm.Result)
}

// escapes is for the check possible alone, and costs as much as all the rest.
func escapes(program *facts.Program, path string) ([]stream.Escape, []confirm.Fault) {
	if unit := program.Unit(path); unit != nil {
		return confirm.Escapes(program, unit)
	}
	return nil, nil
}

func checkInput(path string, ignores check.Ignores, r *confirm.Result) check.Input {
	return check.Input{Package: path, Ignores: ignores, Sightings: r.Sightings, Possible: r.Possible, Wrappers: r.Wrappers}
}

// settledBelow returns a function that asks the packages on the way to own's copies what they make of a cause.
func settledBelow(program *facts.Program, module string, config check.Config, ignores check.Ignores, own *confirm.Result) func(check.Cause) []*check.Settled {
	causes := map[string]map[check.Cause]*check.Settled{}
	return func(cause check.Cause) (all []*check.Settled) {
		sees := map[string]bool{cause.Package(): true}
		var imports func(path string) bool
		imports = func(path string) bool {
			if _, ok := sees[path]; !ok && program.Header(path) != nil {
				sees[path] = slices.ContainsFunc(program.Header(path).Imports.List(), imports)
			}
			return sees[path]
		}
		for _, path := range append([]string{cause.Package()}, slices.Sorted(maps.Keys(own.Through))...) {
			if header := program.Header(path); header == nil || header.Module != module || path != cause.Package() && cause.Package() != "" && !imports(path) {
				continue
			}
			if causes[path] == nil {
				causes[path] = check.Causes(config, checkInput(path, ignores, confirmation(program, path, confirm.PinsOnly)))
			}
			if settled := causes[path][cause]; settled != nil {
				if all = append(all, settled); settled.Reported {
					break // asking a package costs its analysis
				}
			}
		}
		return all
	}
}
