package lsp

import (
	"context"
	"slices"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// mended returns some findings of a snapshot, with the repairs that their whole
// module allows. That takes a while, so it waits until the editor asks.
func (s *server) mended(snap *snapshot, wanted func(driver.Finding) bool) []driver.Finding {
	findings := slices.DeleteFunc(slices.Clone(snap.outcome.Findings), func(f driver.Finding) bool { return !wanted(f) })
	if len(findings) == 0 {
		return nil
	}
	s.analysing.Lock()
	defer s.analysing.Unlock()
	if snap.ctx.Err() != nil {
		return findings // the drivers may have moved on to newer text
	}
	all, err := s.workspace.mend(snap.ctx, findings)
	if err != nil {
		if snap.ctx.Err() == nil {
			s.log(err.Error())
		}
		return findings
	}
	return all
}

// fixesOf returns the fixes to offer. An editor shows what it changes, so it gets an unsafe one too.
func fixesOf(f driver.Finding) []*driver.Fix {
	return slices.DeleteFunc([]*driver.Fix{f.Fix, f.Unsafe}, func(fix *driver.Fix) bool { return fix == nil })
}

func (w *workspace) mend(ctx context.Context, findings []driver.Finding) (_ []driver.Finding, err error) {
	for _, d := range w.drivers {
		findings, err = d.Mend(ctx, findings)
		if err != nil {
			return nil, err
		}
	}
	return findings, nil
}
