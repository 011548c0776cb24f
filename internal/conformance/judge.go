package conformance

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer"
	"github.com/zcvet/zcvet/internal/observe"
	"github.com/zcvet/zcvet/internal/rig"
)

// A trial is one program as the kernel and as zcvet saw it.
type trial struct {
	name string // its folder
	rig.Outcome
	*opinion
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
		trials[i] = trial{name, outcomes[name], opinions[name]}
	}
	return trials, nil
}

// judge compares the kernel with zcvet's verdict on the copies that may be the payload's.
func (t trial) judge(copies []analyzer.Copy) Result {
	r := Result{Name: t.name, Carrier: t.Carrier, Verdict: analyzer.Unknown}
	switch {
	case t.Err != nil:
		r.fault(Broken, "%v", t.Err)
	case t.err != nil:
		r.fault(Crashed, "%v", t.err)
	default:
		r.weigh(copies)
	}
	return r
}

// weigh sets the verdict. Nothing says which case the payload took, so the
// kernel contradicts zcvet only if it contradicts every case that is not small.
func (r *Result) weigh(copies []analyzer.Copy) {
	var agreeing, unknown, contradicted []analyzer.Case
	for _, c := range copies {
		for _, k := range c.Cases {
			switch {
			case k.Small:
			case k.Verdict == analyzer.Unknown:
				unknown = append(unknown, k)
			case carrierOf(k) == r.Carrier:
				agreeing = append(agreeing, k)
			default:
				contradicted = append(contradicted, k)
			}
		}
	}
	switch {
	case len(unknown) > 0:
		r.Reason = unknown[0].Reason
	case len(agreeing) > 0 && len(contradicted) > 0:
		r.Reason = "its cases differ: " + describe(slices.Concat(agreeing, contradicted))
	case len(agreeing) > 0:
		r.Verdict = agreeing[0].Verdict
	case len(contradicted) > 0:
		r.Verdict = contradicted[0].Verdict
		r.fault(Contradicted, "the kernel used %s, but zcvet says %s", r.Carrier, describe(contradicted))
	default:
		r.Reason = "zcvet sees no copy"
	}
}

func carrierOf(k analyzer.Case) string {
	if k.Verdict == analyzer.Kernel {
		return k.Syscall
	}
	return observe.None
}

func describe(cases []analyzer.Case) string {
	stack := func(parts []analyzer.Part) string {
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
