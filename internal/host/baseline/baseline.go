// Package baseline reads and writes the list of findings that a module has accepted.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/rewrite"
)

// FileName is the name of the file, at a module's root.
const FileName = ".zcvet-baseline.json"

const (
	// A file has the lowest version that can hold it, so that older releases read what they can.
	firstVersion  = 1
	copiesVersion = 2

	maxFileSize = 16 << 20
)

// An Entry identifies a finding by what outlasts an edit. It has no line and no message.
type Entry struct {
	Package  string `json:"package"`  // its folder, from the module's root
	Function string `json:"function"` // the declaration that the finding lies in
	Check    string `json:"check"`
	Wrapper  string `json:"wrapper,omitempty"` // the type at fault, if one is
}

func (e Entry) compare(f Entry) int {
	return cmp.Or(cmp.Compare(e.Package, f.Package), cmp.Compare(e.Function, f.Function),
		cmp.Compare(e.Check, f.Check), cmp.Compare(e.Wrapper, f.Wrapper))
}

// A Baseline is the entries of a file.
type Baseline map[Entry]Record

// A Record is what a file holds for an entry.
type Record struct {
	Line   int
	Copies Copies // those that its wrapper may spoil; nil for any
}

// Copies counts copies by the function that makes them, such as "example.com/api.(*server).download".
type Copies map[string]int

// Join returns the larger count for each function, or nil if there are none.
func (c Copies) Join(other Copies) Copies {
	if len(c)+len(other) == 0 {
		return nil
	}
	joined := Copies{}
	maps.Copy(joined, c)
	for name, n := range other {
		joined[name] = max(joined[name], n)
	}
	return joined
}

// HasCopies reports whether some entry lists its copies.
func (b Baseline) HasCopies() bool {
	for _, r := range b {
		if r.Copies != nil {
			return true
		}
	}
	return false
}

// An item is an entry as it is written.
type item struct {
	Entry
	Copies Copies `json:"copies,omitzero"`
}

// Read returns the baseline of the module at root, which is empty if it has no file.
func Read(root string) (Baseline, error) {
	name := filepath.Join(root, FileName)
	if info, err := os.Stat(name); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: larger than 16 MiB", name)
	}
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Baseline{}, nil
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, err
	}
	b, line, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, line, err)
	}
	return b, nil
}

// parse returns the entries, or an error and its line.
func parse(text []byte) (Baseline, int, error) {
	broken := func(err error) error {
		return fmt.Errorf("%w; mend the file, or delete it and run zcvet baseline", err)
	}
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
	var file struct {
		Version  int
		Findings []json.RawMessage
	}
	err := json.Unmarshal(text, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, lineAt(syntax.Offset), broken(err)
	}
	isComplete := err == nil && file.Version >= firstVersion && file.Findings != nil
	switch {
	case file.Version > copiesVersion:
		return nil, 1, fmt.Errorf("version %d is from a newer zcvet; this one reads up to version %d", file.Version, copiesVersion)
	case !isComplete, decodeStrictly(text, &file) != nil:
		return nil, 1, broken(errors.New(`want an object with only a "version" and a list of "findings"`))
	}

	b, line, checks := Baseline{}, 1, engine.Checks()
	for _, raw := range file.Findings {
		skipped := bytes.Index(text, raw)
		line, text = line+bytes.Count(text[:skipped], []byte("\n")), text[skipped:]
		var e item
		if decodeStrictly(raw, &e) != nil || e.Package == "" || e.Check == "" {
			const want = `want the strings "package", "function", "check" and perhaps "wrapper" and the counts of "copies"`
			return nil, line, broken(errors.New(want))
		}
		if !slices.ContainsFunc(checks, func(c engine.Check) bool { return c.Name == e.Check }) {
			return nil, line, broken(fmt.Errorf("unknown check %q", e.Check))
		}
		b[e.Entry] = Record{line, e.Copies}
		line, text = line+bytes.Count(raw, []byte("\n")), text[len(raw):]
	}
	return b, 0, nil
}

func decodeStrictly(text []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(text))
	d.DisallowUnknownFields()
	return d.Decode(into)
}

// Sorted returns the entries in the order in which they are written.
func (b Baseline) Sorted() []Entry {
	return slices.SortedFunc(maps.Keys(b), Entry.compare)
}

// Write replaces the baseline of the module at root. An entry takes one line, so that diffs and merges stay small.
func (b Baseline) Write(root string) error {
	version := firstVersion
	if b.HasCopies() {
		version = copiesVersion
	}
	text := fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"findings\": [", version)
	for i, e := range b.Sorted() {
		line, err := json.Marshal(item{e, b[e].Copies})
		if err != nil {
			return err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = fmt.Appendf(text, "\n    %s", line)
	}
	text = append(text, "\n  ]\n}\n"...)

	return rewrite.Replace(filepath.Join(root, FileName), text)
}
