// Package conformance holds zcvet to the kernel. It runs programs under the
// observer, analyses the same programs, and reports where the two differ.
//
// There are three suites: [Golden], [Tables] and [Generated].
package conformance

import (
	"context"
	"fmt"
	"go/version"
	"os/exec"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
)

// A Target is a Go release to check.
type Target struct {
	Toolchain string // builds the programs, such as "go1.22.12"; empty means the go on PATH
	Model     string // zcvet's -go flag
}

// Releases has a target for each release that the simulator models, oldest first.
var Releases = []Target{
	{"go1.22.12", "1.22"},
	{"go1.23.12", "1.23"},
	{"go1.24.13", "1.24"},
	{"go1.25.10", "1.25"},
	{"go1.26.8", "1.26"},
	{"go1.27.3", "1.27"},
}

// A release is the version of a toolchain, such as "go1.24.13".
type release string

func (t Target) release(ctx context.Context) (release, error) {
	if t.Toolchain != "" {
		return release(t.Toolchain), nil
	}
	out, err := exec.CommandContext(ctx, "go", "env", "GOVERSION").Output()
	if err != nil {
		return "", fmt.Errorf("go env: %w", err)
	}
	return release(strings.TrimSpace(string(out))), nil
}

// before reports whether r is older than a version. A development build is not.
func (r release) before(v string) bool {
	return version.IsValid(string(r)) && version.Compare(string(r), v) < 0
}

// A Result is what became of one program.
type Result struct {
	Name    string
	Carrier string // the call that moved the payload, or "none"
	Verdict engine.Verdict
	Reason  string // why the verdict is unknown
	Fixed   bool   // zcvet offered a fix, and it was tried
	Unsafe  bool   // so was an unsafe one
	Faults  []Fault
}

// A Fault is something that must not happen.
type Fault struct {
	Kind   Kind
	Detail string
}

func (f Fault) String() string { return string(f.Kind) + ": " + f.Detail }

// A Kind is a class of faults.
type Kind string

// The kinds. The first two are faults of the program or its label, not of zcvet.
const (
	Broken       Kind = "broken program"
	Mislabelled  Kind = "wrong label"
	Crashed      Kind = "analysis failed"
	Contradicted Kind = "wrong verdict"
	Undecided    Kind = "unknown verdict"
	FalseAlarm   Kind = "false alarm"
	BadFix       Kind = "bad fix"
)

func (r *Result) fault(kind Kind, format string, args ...any) {
	r.Faults = append(r.Faults, Fault{kind, fmt.Sprintf(format, args...)})
}

// Has reports whether r has a fault of the given kind.
func (r Result) Has(kind Kind) bool {
	return slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Kind == kind })
}

// A Tally counts results.
type Tally struct {
	Programs, Kernel, UserSpace, Unknown, Fixed, Unsafe, Faulty int
}

// MaxUnknownPercent is the share of generated programs that may be unknown.
const MaxUnknownPercent = 5

// Count tallies results by zcvet's verdict.
func Count(results []Result) Tally {
	t := Tally{Programs: len(results)}
	for _, r := range results {
		switch r.Verdict {
		case engine.Kernel:
			t.Kernel++
		case engine.UserSpace:
			t.UserSpace++
		default:
			t.Unknown++
		}
		if r.Fixed {
			t.Fixed++
		}
		if r.Unsafe {
			t.Unsafe++
		}
		if len(r.Faults) > 0 {
			t.Faulty++
		}
	}
	return t
}

// UnknownPercent returns the share of programs without a verdict.
func (t Tally) UnknownPercent() float64 {
	return 100 * float64(t.Unknown) / float64(max(t.Programs, 1))
}

func (t Tally) String() string {
	s := fmt.Sprintf("%d programs: %d kernel, %d user space, %d unknown (%.1f%%)",
		t.Programs, t.Kernel, t.UserSpace, t.Unknown, t.UnknownPercent())
	if t.Fixed > 0 {
		s += fmt.Sprintf("; %d fixed, %d of them with unsafe fixes", t.Fixed, t.Unsafe)
	}
	return s + fmt.Sprintf("; %d with faults", t.Faulty)
}
