package conformance

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"

	"github.com/zcvet/zcvet/internal/lab/progen"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

// A reach is a way to ask for fixes.
type reach int

const (
	inFile   reach = iota // those of go vet, which stay in the file of their finding
	inModule              // zcvet -fix
	unsafe                // zcvet -fix -unsafe-fixes
)

func (r reach) String() string { return [...]string{"go vet -fix", "-fix", "-unsafe-fixes"}[r] }

var (
	liveLine    = regexp.MustCompile("(?m)^" + progen.Live + ".*\n")
	loopOnly    = regexp.MustCompile(`^Replace the loop by io.Copy($| \()`)
	replyLength = regexp.MustCompile(", length -?[0-9]+$")
)

// withoutRisks leaves out what an unsafe fix may change: how a count grows, and whether a reply declares its length.
func withoutRisks(o rig.Outcome) rig.Outcome {
	o.Stdout, o.Delivered = liveLine.ReplaceAllString(o.Stdout, ""), slices.Clone(o.Delivered)
	for i, d := range o.Delivered {
		o.Delivered[i].To = replyLength.ReplaceAllString(d.To, "")
	}
	return o
}

// checkFixes applies each kind of a program's fixes, runs it again, and adds
// what it finds to the result of the same index. It leaves the programs as they were.
func checkFixes(ctx context.Context, m rig.Module, trials []trial, results []Result) error {
	for r := range unsafe + 1 {
		var fixed []string
		originals := map[string][]byte{}
		for i, t := range trials {
			edits := t.edits(r)
			isTried := r > inFile && reflect.DeepEqual(edits, t.edits(r-1))
			if len(edits) == 0 || t.Err != nil || isTried {
				continue
			}
			results[i].Fixed, results[i].Unsafe = true, r == unsafe
			switch err := applyEdits(edits, originals); {
			case errors.Is(err, errOverlap):
				results[i].fault(BadFix, "%v: %v", r, err)
			case err != nil:
				return err
			default:
				fixed = append(fixed, t.name)
			}
		}
		outcomes, err := m.Run(ctx, fixed)
		for name, text := range originals {
			if text == nil {
				err = errors.Join(err, os.Remove(name))
			} else {
				err = errors.Join(err, os.WriteFile(name, text, 0o644))
			}
		}
		if err != nil {
			return err
		}
		for i, t := range trials {
			before := t.Outcome
			after, ok := outcomes[t.name]
			if r == unsafe {
				before, after = withoutRisks(before), withoutRisks(after)
			}
			err := rig.Compare(before, after)
			unclaimed := errors.Is(err, rig.ErrUserSpace) && t.isPartial(r)
			if ok && err != nil && !unclaimed {
				results[i].fault(BadFix, "%v: %v (the fix: %q)", r, err, t.fixMessages(r))
			}
		}
	}
	return nil
}

// isPartial reports whether the fixes of a reach do not claim to bring the payload to the kernel.
func (t trial) isPartial(r reach) bool {
	return t.forks || t.loopForOthers && !slices.ContainsFunc(t.fixMessages(r), func(m string) bool { return !loopOnly.MatchString(m) })
}

// An edit replaces a range of bytes in a file.
type edit struct {
	start, end int
	text       string
}

// edits returns, by file, the edits of all fixes. Two findings may offer the same one.
func (o *opinion) edits(r reach) map[string][]edit {
	edits := map[string][]edit{}
	for _, fix := range o.fixes[r] {
		for _, change := range fix.TextEdits {
			file := o.fset.File(change.Pos)
			e := edit{file.Offset(change.Pos), file.Offset(max(change.Pos, change.End)), string(change.NewText)}
			if !slices.Contains(edits[file.Name()], e) {
				edits[file.Name()] = append(edits[file.Name()], e)
			}
		}
	}
	for _, list := range edits {
		slices.SortStableFunc(list, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	}
	return edits
}

func (o *opinion) fixMessages(r reach) []string {
	var messages []string
	for _, fix := range o.fixes[r] {
		messages = append(messages, fix.Message)
	}
	return messages
}

var errOverlap = errors.New("two edits overlap")

// applyEdits changes the files as the least helpful driver would: it does not
// remove the imports that an edit leaves unused. It keeps their text in originals, or nil for a new file.
func applyEdits(byFile map[string][]edit, originals map[string][]byte) error {
	for name, edits := range byFile {
		if _, done := originals[name]; done {
			continue // the module's copy of package zerocopy, which all programs share
		}
		text, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			err = os.MkdirAll(filepath.Dir(name), 0o755)
		}
		if err != nil {
			return err
		}
		originals[name] = text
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
