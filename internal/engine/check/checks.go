// Package check turns what is known of a package's copies into findings.
//
// Each check has a file of its own, which registers it, and a page in doc/. Its hooks say what it looks
// at: each copy, each copy that loses a kernel path, or the package as a whole. [Run] calls those of the
// checks that are on, gives each cause one finding, and drops those that a directive accepts.
//
// The input is a list of [stream.Sighting]s, one for each pair of streams that meet at a copy. For
//
//	w := &counter{conn}
//	io.Copy(w, header)
//	io.Copy(w, body)
//
// with two files there are two. Package dispatch says that each would use sendfile but for the counter (loss.go).
// The check hidden reports both under one [Cause], the counter and the line that makes it, and so they
// become one [Finding] with two pieces of [Evidence] (report.go). The phrases of messages are in words.go,
// and what to do by hand in advice.go.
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
	list = strings.TrimSpace(list)
	if list == "" {
		list = "default"
	} else if list[0] == '-' {
		list = "default," + list
	}
	set := Set{}
	for word := range strings.SplitSeq(list, ",") {
		word, remove := strings.CutPrefix(strings.TrimSpace(word), "-")
		named := checksNamed(word)
		if len(named) == 0 {
			valid := []string{"default", "all"}
			for _, c := range registry {
				valid = append(valid, string(c.Name))
			}
			return nil, fmt.Errorf("unknown check %q: want one of %s, or -name to remove one", word, strings.Join(valid, ", "))
		}
		for _, c := range named {
			set[c.Name] = !remove
		}
	}
	return set, nil
}

// checksNamed returns the checks that one word of a list stands for.
func checksNamed(word string) []Check {
	switch word {
	case "all":
		return All()
	case "default":
		return filter(registry, func(c Check) bool { return c.Default })
	}
	return filter(registry, func(c Check) bool { return c.Name == Name(word) })
}

// filter returns, in a new slice, the elements that keep accepts.
func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}
