package engine

import (
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/facts"
)

// A finding lies where the code must change, which may be in a package below the one
// that sees the loss. The lowest package that sees it reports it. If
//
//	meter  declares a wrapper,
//	relay  imports meter, and copies through the wrapper, and
//	main   imports relay, and supplies the sockets,
//
// then main asks meter and relay whether they report the wrapper, before it does. A pass has no
// access to the results of others, so it works those out again from their summaries.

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

func checkInput(path string, ignores check.Ignores, r *confirm.Result) check.Input {
	return check.Input{Package: path, Ignores: ignores, Sightings: r.Sightings, Possible: r.Possible, Wrappers: r.Wrappers}
}

// lowerPackages asks the packages of the module that lie on the way to a package's copies what they make of a cause.
type lowerPackages struct {
	*source
	config  check.Config
	through map[string]bool                           // those packages
	causes  map[string]map[check.Cause]*check.Settled // by package, as far as they were asked
}

func (s *source) lowerPackages(config check.Config, through map[string]bool) *lowerPackages {
	return &lowerPackages{s, config, through, map[string]map[check.Cause]*check.Settled{}}
}

// settled implements [check.Input.Below].
func (l *lowerPackages) settled(cause check.Cause) (all []*check.Settled) {
	sees := l.importersOf(cause.Package())
	for _, path := range append([]string{cause.Package()}, slices.Sorted(maps.Keys(l.through))...) {
		if !l.isInModule(path) || !sees(path) {
			continue
		}
		settled := l.causesIn(path)[cause]
		if settled == nil {
			continue
		}
		all = append(all, settled)
		if settled.Reported {
			break // asking a package costs its analysis
		}
	}
	return all
}

// importersOf returns a test for whether a package is target, or imports it, directly or not. Every package passes for the target "".
func (l *lowerPackages) importersOf(target string) func(path string) bool {
	known := map[string]bool{target: true}
	var sees func(path string) bool
	sees = func(path string) bool {
		if _, ok := known[path]; !ok && l.program.Header(path) != nil {
			known[path] = target == "" || slices.ContainsFunc(l.program.Header(path).Imports.List(), sees)
		}
		return known[path]
	}
	return sees
}

// causesIn runs the checks on another package.
func (l *lowerPackages) causesIn(path string) map[check.Cause]*check.Settled {
	if l.causes[path] == nil {
		l.causes[path] = check.Causes(l.config, checkInput(path, l.ignores, confirmation(l.program, path, confirm.PinsOnly)))
	}
	return l.causes[path]
}
