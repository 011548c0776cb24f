// Package vetjson reads what an analyzer prints with -json, standalone or
// under go vet.
package vetjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A Finding is one diagnostic.
type Finding struct {
	Position string `json:"posn"` // file:line:column
	Category string `json:"category"`
	Message  string `json:"message"`
}

// Read returns each finding once, sorted. An analyzer's failure is an error,
// although its driver exits with status 0.
func Read(r io.Reader) ([]Finding, error) {
	seen := map[Finding]bool{}
	for dec := json.NewDecoder(r); ; {
		var doc map[string]map[string]json.RawMessage // package, analyzer, outcome
		if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("reading -json output: %w", err)
		}
		for pkg, outcomes := range doc {
			for name, outcome := range outcomes {
				var findings []Finding
				if json.Unmarshal(outcome, &findings) != nil {
					return nil, fmt.Errorf("%s failed on %s: %s", name, pkg, outcome)
				}
				for _, f := range findings {
					seen[f] = true
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b Finding) int {
		return strings.Compare(a.String(), b.String())
	}), nil
}

func (f Finding) String() string {
	return fmt.Sprintf("%s: %s (%s)", f.Position, f.Message, f.Category)
}
