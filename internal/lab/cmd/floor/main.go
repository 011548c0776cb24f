// Floor is the baseline of the cost benchmark: an analyzer that declares a fact
// and does nothing. The fact makes a driver parse and type-check every
// dependency, which no analyzer that looks across packages can avoid.
package main

import (
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/singlechecker"
)

type fact struct{}

func (*fact) AFact() {}

func main() {
	singlechecker.Main(&analysis.Analyzer{
		Name:      "floor",
		Doc:       "declare a fact and do nothing",
		FactTypes: []analysis.Fact{new(fact)},
		Run:       func(*analysis.Pass) (any, error) { return nil, nil },
	})
}
