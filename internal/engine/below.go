package engine

import (
	"maps"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/confirm"
	"github.com/zcvet/zcvet/internal/engine/facts"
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

func checkInput(path string, ignores check.Ignores, r *confirm.Result) check.Input {
	return check.Input{Package: path, Ignores: ignores, Sightings: r.Sightings, Possible: r.Possible, Wrappers: r.Wrappers}
}

// A below asks the packages of the module that lie on the way to a package's copies what they make of a cause.
type below struct {
	*source
	config  check.Config
	through map[string]bool                           // those packages
	causes  map[string]map[check.Cause]*check.Settled // by package, as far as they were asked
}

// settled implements [check.Input.Below].
func (b *below) settled(cause check.Cause) (all []*check.Settled) {
	sees := b.importersOf(cause.Package())
	for _, path := range append([]string{cause.Package()}, slices.Sorted(maps.Keys(b.through))...) {
		if !b.isInModule(path) || !sees(path) {
			continue
		}
		settled := b.causesIn(path)[cause]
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

// importersOf returns a test for whether a package is target, or imports it, directly or not. Any sees the target "".
func (b *below) importersOf(target string) func(path string) bool {
	known := map[string]bool{target: true}
	var sees func(path string) bool
	sees = func(path string) bool {
		if _, ok := known[path]; !ok && b.program.Header(path) != nil {
			known[path] = target == "" || slices.ContainsFunc(b.program.Header(path).Imports.List(), sees)
		}
		return known[path]
	}
	return sees
}

func (b *below) causesIn(path string) map[check.Cause]*check.Settled {
	if b.causes == nil {
		b.causes = map[string]map[check.Cause]*check.Settled{}
	}
	if b.causes[path] == nil {
		b.causes[path] = check.Causes(b.config, checkInput(path, b.ignores, confirmation(b.program, path, confirm.PinsOnly)))
	}
	return b.causes[path]
}
