package conformance

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

// A trial is one program as the kernel and as zcvet saw it.
type trial struct {
	name string // its folder
	rig.Outcome
	*opinion

	// Why a fix may do no harm, and yet leave the copy in user space.
	forks         bool // it may be for the case that does not run
	loopForOthers bool // a library's loop is replaced for all its callers, and zcvet does not say that it is all that is wrong for this one
}

func try(ctx context.Context, m rig.Module, target Target, names []string) ([]trial, error) {
	m.Toolchain = target.Toolchain
	outcomes, err := m.Run(ctx, names)
	if err != nil {
		return nil, err
	}
	opinions, err := analyze(ctx, m, target.Model, names)
	if err != nil {
		return nil, err
	}
	trials := make([]trial, len(names))
	for i, name := range names {
		trials[i] = trial{name: name, Outcome: outcomes[name], opinion: opinions[name]}
	}
	return trials, nil
}

// judge compares the kernel with zcvet's verdict on the cases that may be the payload's.
// With strict set, the program can run in only one way, so no case may be wrong.
func (t trial) judge(cases []engine.Case, strict bool) Result {
	r := Result{Name: t.name, Carrier: t.Carrier, Verdict: engine.Unknown}
	switch {
	case t.Err != nil:
		r.fault(Broken, "%v", t.Err)
	case t.err != nil:
		r.fault(Crashed, "%v", t.err)
	default:
		r.weigh(cases, strict)
	}
	return r
}

// sizeable returns the cases of the copies that are not small.
func sizeable(copies []engine.Copy) []engine.Case {
	var cases []engine.Case
	for _, c := range copies {
		cases = append(cases, c.Cases...)
	}
	return slices.DeleteFunc(cases, func(k engine.Case) bool { return k.Small })
}

// weigh sets the verdict. Unless it is strict, nothing says which case the payload
// took, so the kernel contradicts zcvet only if it contradicts them all.
func (r *Result) weigh(cases []engine.Case, strict bool) {
	var agreeing, unknown, contradicted []engine.Case
	for _, k := range cases {
		switch {
		case k.Verdict == engine.Unknown:
			unknown = append(unknown, k)
		case carrierOf(k) == r.Carrier:
			agreeing = append(agreeing, k)
		default:
			contradicted = append(contradicted, k)
		}
	}
	switch {
	case len(contradicted) > 0 && (strict || len(agreeing)+len(unknown) == 0):
		r.Verdict = contradicted[0].Verdict
		r.fault(Contradicted, "the kernel used %s, but zcvet says %s", r.Carrier, describe(contradicted))
	case len(unknown) > 0:
		r.Reason = unknown[0].Reason
	case len(contradicted) > 0:
		r.Reason = "its cases differ: " + describe(slices.Concat(agreeing, contradicted))
	case len(agreeing) > 0:
		r.Verdict = agreeing[0].Verdict
	default:
		r.Reason = "zcvet sees no copy"
	}
}

func carrierOf(k engine.Case) string {
	if k.Verdict == engine.Kernel {
		return k.Syscall
	}
	return observe.None
}

func describe(cases []engine.Case) string {
	stack := func(parts []engine.Part) string {
		var names []string
		for _, p := range parts {
			names = append(names, p.Description)
		}
		return strings.Join(names, " over ")
	}
	var all []string
	for _, k := range cases {
		all = append(all, fmt.Sprintf("%s (%s) from %s to %s",
			k.Verdict, cmp.Or(k.Syscall, k.Reason), stack(k.Source), stack(k.Destination)))
	}
	return strings.Join(all, "; ")
}
