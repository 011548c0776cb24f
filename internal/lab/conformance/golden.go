package conformance

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

// A Label is what the //golden: line of a program says.
type Label struct {
	Kernel string // the call that moves the payload on the newest Go, or "none"
	Fix    string // "yes" if zcvet -fix must mend the program, or "unsafe" if that takes -unsafe-fixes
}

var labelLine = regexp.MustCompile(`(?m)^//golden:kernel=(sendfile|splice|copy_file_range|none)(?: fix=(yes|unsafe))?\r?$`)

// ReadLabel returns the label of a golden program.
func ReadLabel(m rig.Module, name string) (Label, error) {
	text, err := os.ReadFile(filepath.Join(m.Dir, name, rig.MainFile))
	if err != nil {
		return Label{}, err
	}
	lines := labelLine.FindAllSubmatch(text, -1)
	if len(lines) != 1 {
		return Label{}, fmt.Errorf("%s needs one line //golden:kernel=sendfile|splice|copy_file_range|none [fix=yes|unsafe]", rig.MainFile)
	}
	return Label{Kernel: string(lines[0][1]), Fix: string(lines[0][2])}, nil
}

// Golden checks the labels, the bytes and zcvet's verdicts of the programs in a
// module that match only. It leaves out those that the toolchain is too old for.
func Golden(ctx context.Context, target Target, m rig.Module, only *regexp.Regexp) ([]Result, error) {
	release, err := target.release(ctx)
	if err != nil {
		return nil, err
	}
	names, err := m.Programs()
	if err != nil {
		return nil, err
	}
	trials, err := try(ctx, m, target, slices.DeleteFunc(names, func(name string) bool { return !only.MatchString(name) }))
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, t := range trials {
		if errors.Is(t.Err, rig.ErrExcluded) {
			continue
		}
		r := t.judge(t.payloadCases(), false)
		switch label, err := ReadLabel(m, t.name); {
		case err != nil:
			r.fault(Mislabelled, "%v", err)
		case t.Err != nil:
		case !label.allows(t.Carrier, release):
			r.fault(Mislabelled, "it says %s, but the kernel used %s", label.Kernel, t.Carrier)
		case !deliveredMost(t.Outcome):
			r.fault(Broken, "the payload did not arrive: %v", t.Delivered)
		}
		results = append(results, r)
	}
	return results, nil
}

// payloadCases returns the cases that a golden program's payload may take. It
// sets aside each kind of side copy, as long as something else is left.
func (o *opinion) payloadCases() []engine.Case {
	cases := sizeable(without(o.Copies, func(c engine.Copy) bool {
		return slices.ContainsFunc(o.forwarders, func(f *ast.FuncDecl) bool { return f.Pos() <= c.Pos && c.Pos < f.End() })
	}))
	cases = without(cases, func(k engine.Case) bool {
		return len(k.Source) > 0 && strings.HasSuffix(k.Source[len(k.Source)-1].Description, "is no file or socket")
	})
	// An exported helper is also judged by itself, for callers out of sight.
	return without(cases, func(k engine.Case) bool { return k.Assumption != "" })
}

// without returns the elements that are not unlikely, or all of them if that is none.
func without[E any](all []E, unlikely func(E) bool) []E {
	if rest := slices.DeleteFunc(slices.Clone(all), unlikely); len(rest) > 0 {
		return rest
	}
	return all
}

// allows reports whether a program with this label may use the given call. On
// an older release, zcvet's verdict is what tells which ones lose sendfile.
func (l Label) allows(carrier string, r release) bool {
	lacksSendfile := l.Kernel == observe.Sendfile && carrier == observe.None
	return carrier == l.Kernel || lacksSendfile && r.before(sendfileWidened)
}

// deliveredMost reports whether half of the payload arrived in one piece. A
// golden program may add headers, skip some, or in user space recode it all.
func deliveredMost(o rig.Outcome) bool {
	const half = rig.DefaultPayloadSize / 2
	return slices.ContainsFunc(o.Delivered, func(d rig.Delivery) bool {
		recoded := o.Carrier == observe.None && d.Intact == 0 && d.Size >= half
		return d.Intact >= half || recoded
	})
}
