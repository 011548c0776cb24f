// Package check turns what is known of a package's copies into findings.
//
// Each check has a file of its own, which registers it, and a page in doc/. Its hooks say what it looks
// at: each copy, each copy that loses a kernel path, or the package as a whole. [Run] calls those of the
// checks that are on, gives each cause one finding, and drops those that a directive accepts.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Name is the name of a check, and the category of its findings.
type Name string

// A Check is one kind of finding, and the code that looks for it. Any of its hooks may be nil.
type Check struct {
	Name    Name
	Summary string
	Default bool
	Order   int // its place in lists

	// FromSource returns the findings of a check that reads syntax, which this package never sees.
	FromSource func(Config, Source) []Finding

	eachCopy      func(*checker, *stream.Sighting)                 // that a run has confirmed
	eachLoss      func(*checker, *stream.Sighting, *dispatch.Loss) // of those
	eachUndecided func(*checker, *stream.Sighting)                 // that no run confirms or refutes
	afterCopies   func(*checker)
}

// A Source is what package misuse has made of a package's syntax.
type Source any

var registry []Check

// Register adds a check. It must be called from the init function of the check's file.
func Register(added Check) {
	if slices.ContainsFunc(registry, func(c Check) bool { return c.Name == added.Name }) {
		panic("two checks are named " + added.Name)
	}
	registry = append(registry, added)
	slices.SortFunc(registry, func(a, b Check) int { return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Name, b.Name)) })
}

// All returns every check.
func All() []Check { return slices.Clone(registry) }

// URL returns the address of the check's page.
func (n Name) URL() string {
	return "https://github.com/zcvet/zcvet/blob/main/docs/checks/" + string(n) + ".md"
}

// A Set holds the checks that are on.
type Set map[Name]bool

// ParseSet reads a comma-separated list of "default", "all" and names, from
// left to right. A leading "-" removes. An empty list, or one that starts with
// a removal, starts from the default checks.
func ParseSet(list string) (Set, error) {
	if list = strings.TrimSpace(list); list == "" {
		list = "default"
	} else if list[0] == '-' {
		list = "default," + list
	}
	set := Set{}
	for word := range strings.SplitSeq(list, ",") {
		word, remove := strings.CutPrefix(strings.TrimSpace(word), "-")
		valid, found := []string{"default", "all"}, false
		for _, c := range All() {
			valid = append(valid, string(c.Name))
			if word == string(c.Name) || word == "all" || word == "default" && c.Default {
				set[c.Name], found = !remove, true
			}
		}
		if !found {
			return nil, fmt.Errorf("unknown check %q: want one of %s, or -name to remove one", word, strings.Join(valid, ", "))
		}
	}
	return set, nil
}
