package project

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/host/baseline"
)

// tally counts the distinct copies in each function.
func tally(spoilt []engine.Spoilt) baseline.Copies {
	counts, seen := baseline.Copies{}, map[engine.Spoilt]bool{}
	for _, s := range spoilt {
		if !seen[s] {
			seen[s] = true
			counts[s.Func]++
		}
	}
	return counts
}

// newCopy returns the message for an accepted wrapper that spoils a copy which its record lacks, or "".
func newCopy(record baseline.Record, s engine.Subject) string {
	if record.Copies == nil || s.Wrapper == "" {
		return "" // it accepts every copy
	}
	counts := tally(s.Spoils)
	added := slices.DeleteFunc(slices.Clone(s.Spoils), func(c engine.Spoilt) bool { return counts[c.Func] <= record.Copies[c.Func] })
	if len(added) == 0 {
		return ""
	}
	// Of several in one function, the last is the likeliest to be new.
	c := slices.MaxFunc(added, func(a, b engine.Spoilt) int {
		return cmp.Or(cmp.Compare(b.Func, a.Func), cmp.Compare(a.Position.Offset, b.Position.Offset))
	})
	return check.Fit(fmt.Sprintf("%s now keeps one more copy from the kernel than the baseline accepts, in %s (%s:%d)",
		shortType(s.Wrapper), path.Base(c.Func), filepath.Base(c.Position.Filename), c.Position.Line))
}

// shortType drops the folders from the import path in a type's name.
func shortType(name string) string {
	if name[0] == '*' {
		return "*" + path.Base(name[1:])
	}
	return path.Base(name)
}
