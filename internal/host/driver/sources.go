package driver

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/zcvet/zcvet/internal/host/rewrite"
)

// Source returns the text that the edits of a fix refer to: the file as the last
// calls of Analyze and Mend read it. It fails if the file has changed since. It
// returns nil for a file that was not there, which an edit at its start creates.
func (d *Driver) Source(path string) ([]byte, error) {
	if slices.ContainsFunc(d.graphs, func(g *Graph) bool { return g.replaced[path] != nil }) {
		return nil, fmt.Errorf("%s is replaced by the -overlay in GOFLAGS, and so cannot be edited", path)
	}
	seen, ok := d.analysed[path]
	if !ok {
		seen, ok = d.digests[path] // of a package that only Mend needed
	}
	if !ok {
		return nil, nil
	}
	text, err := d.files.ReadFile(path)
	if err == nil && sha256.Sum256(text) != seen.sum {
		err = fmt.Errorf("%s %w", path, rewrite.ErrChanged)
	}
	return text, err
}
