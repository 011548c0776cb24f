// Package baseline reads and writes the list of findings that a module has accepted.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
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
	version     = 1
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

// A Baseline maps each entry to its line in the file.
type Baseline map[Entry]int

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
	switch {
	case file.Version > version:
		return nil, 1, fmt.Errorf("version %d is from a newer zcvet; this one reads version %d", file.Version, version)
	case err != nil || file.Version != version || file.Findings == nil || decodeStrictly(text, &file) != nil:
		return nil, 1, broken(fmt.Errorf(`want an object with only "version": %d and a list of "findings"`, version))
	}

	b, line, checks := Baseline{}, 1, engine.Checks()
	for _, raw := range file.Findings {
		skipped := bytes.Index(text, raw)
		line, text = line+bytes.Count(text[:skipped], []byte("\n")), text[skipped:]
		var e Entry
		if decodeStrictly(raw, &e) != nil || e.Package == "" || e.Check == "" {
			return nil, line, broken(errors.New(`want the strings "package", "function", "check" and perhaps "wrapper"`))
		}
		if !slices.ContainsFunc(checks, func(c engine.Check) bool { return c.Name == e.Check }) {
			return nil, line, broken(fmt.Errorf("unknown check %q", e.Check))
		}
		b[e] = line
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
	entries := make([]Entry, 0, len(b))
	for e := range b {
		entries = append(entries, e)
	}
	slices.SortFunc(entries, Entry.compare)
	return entries
}

// Write replaces the baseline of the module at root. An entry takes one line, so that diffs and merges stay small.
func (b Baseline) Write(root string) error {
	text := fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"findings\": [", version)
	for i, e := range b.Sorted() {
		line, err := json.Marshal(e)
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
