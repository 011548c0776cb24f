package project

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver"
)

// stale returns a finding for each ignore and entry of m that accepts nothing, if a run shows that.
func (p *Project) stale(ctx context.Context, m *module, o *driver.Outcome, b baseline.Baseline) ([]driver.Finding, error) {
	if p.isOff(staleCheck) || m.root == "" || len(o.Errors) > 0 {
		return nil, nil
	}
	findings := slices.DeleteFunc(slices.Clone(o.Unheeded), func(f driver.Finding) bool { return !m.dirs[filepath.Dir(f.File)] })
	if len(findings) > 0 {
		if whole, err := m.isWhole(ctx); !whole || err != nil {
			return nil, err
		}
	}
	gone, err := p.unmatched(ctx, m, o, b)
	for _, e := range gone.Sorted() {
		file, at := filepath.Join(m.root, baseline.FileName), driver.Point{Line: gone[e].Line, Column: 1}
		shown := token.Position{Filename: file, Line: at.Line, Column: at.Column}
		what, where := cmp.Or(e.Wrapper, e.Check), cmp.Or(e.Function, e.Package)
		findings = append(findings, driver.Finding{
			Span: driver.Span{File: file, Start: at, End: at}, Shown: driver.Shown{Start: shown, End: shown},
			Package: m.first, Check: staleCheck, URL: check.Stale.URL(),
			Message: fmt.Sprintf("the entry for %s in %s accepts nothing; delete it, or run zcvet baseline", what, where),
		})
	}
	return findings, err
}
