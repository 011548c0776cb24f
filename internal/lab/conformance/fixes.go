package conformance

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/zcvet/zcvet/internal/lab/rig"
)

// checkFixes applies each program's fixes in place, runs it again, and adds
// what it finds to the result of the same index.
func checkFixes(ctx context.Context, m rig.Module, trials []trial, results []Result) error {
	var fixed []string
	for i, t := range trials {
		edits := t.edits()
		if len(edits) == 0 || t.Err != nil {
			continue
		}
		results[i].Fixed = true
		switch err := applyEdits(edits); {
		case errors.Is(err, errOverlap):
			results[i].fault(BadFix, "%v", err)
		case err != nil:
			return err
		default:
			fixed = append(fixed, t.name)
		}
	}
	outcomes, err := m.Run(ctx, fixed)
	if err != nil {
		return err
	}
	for i, t := range trials {
		if after, ok := outcomes[t.name]; ok {
			if err := rig.Compare(t.Outcome, after); err != nil {
				results[i].fault(BadFix, "%v (the fix: %q)", err, t.fixMessages())
			}
		}
	}
	return nil
}

// An edit replaces a range of bytes in a file.
type edit struct {
	start, end int
	text       string
}

// edits returns, by file, the edits of all fixes. Two findings may offer the same one.
func (o *opinion) edits() map[string][]edit {
	edits := map[string][]edit{}
	for _, finding := range o.Findings {
		for _, fix := range finding.SuggestedFixes {
			for _, change := range fix.TextEdits {
				file := o.fset.File(change.Pos)
				e := edit{file.Offset(change.Pos), file.Offset(max(change.Pos, change.End)), string(change.NewText)}
				if !slices.Contains(edits[file.Name()], e) {
					edits[file.Name()] = append(edits[file.Name()], e)
				}
			}
		}
	}
	return edits
}

func (o *opinion) fixMessages() []string {
	var messages []string
	for _, finding := range o.Findings {
		for _, fix := range finding.SuggestedFixes {
			messages = append(messages, fix.Message)
		}
	}
	return messages
}

var errOverlap = errors.New("two edits overlap")

// applyEdits changes the files as the least helpful driver would: it does not
// remove the imports that an edit leaves unused.
func applyEdits(byFile map[string][]edit) error {
	for name, edits := range byFile {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
		var edited []byte
		done := 0
		for _, e := range edits {
			if e.start < done {
				return errOverlap
			}
			edited = append(append(edited, text[done:e.start]...), e.text...)
			done = e.end
		}
		if err := os.WriteFile(name, append(edited, text[done:]...), 0o644); err != nil {
			return err
		}
	}
	return nil
}
