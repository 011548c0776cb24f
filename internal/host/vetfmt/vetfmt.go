// Package vetfmt writes an outcome as a line for each finding, or in the JSON of go vet.
package vetfmt

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// Text writes a line for each finding. Unless context is negative, the source follows each, with that many lines around it.
func Text(w io.Writer, v display.View, o *driver.Outcome, context int) error {
	out := bufio.NewWriter(w)
	for _, f := range o.Findings {
		at := f.Shown.Start
		at.Filename = filepath.FromSlash(v.Path(at.Filename))
		fmt.Fprintln(out, display.Safe(at.String()+": "+f.Message))
		if context < 0 {
			continue
		}
		text, _ := os.ReadFile(f.Shown.Start.Filename) // a //line comment may name any file
		for i, line := range strings.Split(string(text), "\n") {
			if n := i + 1; at.Line-n <= context && n-f.Shown.End.Line <= context {
				fmt.Fprintf(out, "%d\t%s\n", n, safeLine(line))
			}
		}
	}
	return out.Flush()
}

// safeLine makes a line of source safe, and keeps its tabs.
func safeLine(line string) string {
	cells := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
	for i, cell := range cells {
		cells[i] = display.Safe(cell)
	}
	return strings.Join(cells, "\t")
}

type (
	diagnostic struct {
		Category string `json:"category,omitempty"`
		note
		Fixes   []fix  `json:"suggested_fixes,omitempty"`
		Related []note `json:"related,omitempty"`
	}
	note struct {
		Posn    string `json:"posn"`
		End     string `json:"end"`
		Message string `json:"message"`
	}
	fix struct {
		Message string `json:"message"`
		Edits   []edit `json:"edits"`
	}
	edit struct {
		Filename string `json:"filename"`
		Start    int    `json:"start"`
		End      int    `json:"end"`
		New      string `json:"new"`
	}
	failure struct {
		Error string `json:"error"`
	}
)

// JSON writes one object. It maps each package's ID, and then the analyzer's
// name, to a list of findings or to an error.
func JSON(w io.Writer, analyzer string, o *driver.Outcome) error {
	found := map[string][]diagnostic{}
	for _, f := range o.Findings {
		found[f.Package] = append(found[f.Package], newDiagnostic(f))
	}
	tree := map[string]map[string]any{}
	for _, p := range o.Packages {
		if !p.Analysed {
			tree[p.ID] = map[string]any{analyzer: failure{"analysis skipped due to errors in package"}}
		} else if len(found[p.ID]) > 0 {
			tree[p.ID] = map[string]any{analyzer: found[p.ID]}
		}
	}
	enc := json.NewEncoder(w)
	enc.SetIndent("", "\t")
	return enc.Encode(tree)
}

func newDiagnostic(f driver.Finding) diagnostic {
	d := diagnostic{Category: f.Check, note: newNote(f.Shown, f.Message)}
	for _, step := range f.Path {
		d.Related = append(d.Related, newNote(step.Shown, step.Message))
	}
	if f.Fix != nil {
		var edits []edit
		for _, e := range f.Fix.Edits {
			edits = append(edits, edit{e.File, e.Shown.Start.Offset, e.Shown.End.Offset, e.Text})
		}
		d.Fixes = []fix{{f.Fix.Message, edits}}
	}
	return d
}

func newNote(at driver.Shown, message string) note {
	return note{at.Start.String(), at.End.String(), message}
}
