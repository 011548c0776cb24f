// Package project applies what a team keeps beside its code, the settings file
// and the baseline of each module, in the same way in every host.
//
// Both act on findings after the analysis, so the driver's cache need not know
// of them. The caches of go vet and golangci-lint lie outside, and get a [Digest].
package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/settings"
)

// A Project is the settings in force in one folder, and the baselines read so far.
type Project struct {
	Settings   *settings.File
	NoBaseline bool // report what the baselines accept, too

	dir       string
	analyzer  *analysis.Analyzer
	mu        sync.Mutex
	baselines map[string]baseline.Baseline // by module root
}

// Open reads the settings that hold in dir, and sets the flags of a from them.
// A host sets its own afterwards, so that they win.
func Open(dir string, a *analysis.Analyzer) (*Project, error) {
	file, err := settings.Load(dir)
	if err != nil {
		return nil, err
	}
	return &Project{Settings: file, dir: dir, analyzer: a, baselines: map[string]baseline.Baseline{}}, file.Apply(&a.Flags)
}

// Identify returns the root of the module that holds a finding, and its entry in the baseline there.
func Identify(f driver.Finding) (root string, e baseline.Entry) {
	dir := filepath.Dir(f.File)
	root = goenv.ModuleRoot(dir)
	rel, _ := filepath.Rel(root, dir) // "" outside a module
	return root, baseline.Entry{Package: filepath.ToSlash(rel), Function: f.Subject.Func, Check: f.Check, Wrapper: f.Subject.Wrapper}
}

func (p *Project) baseline(root string) (b baseline.Baseline, err error) {
	if root == "" || p.NoBaseline {
		return nil, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.baselines[root] == nil {
		p.baselines[root], err = baseline.Read(root)
	}
	return p.baselines[root], err
}

// entryOf returns the entry under which b knows a finding, or else would add it.
func entryOf(b baseline.Baseline, f driver.Finding) baseline.Entry {
	_, e := Identify(f)
	former := e
	former.Check = f.FormerCheck()
	if _, ok := b[former]; ok {
		return former
	}
	return e
}

// message returns what to report of a finding, or "" if it is excluded or its baseline accepts it.
// A repeat is reported only for a copy that the baseline lacks.
func (p *Project) message(f driver.Finding, isRepeat bool) (string, error) {
	root, _ := Identify(f)
	b, err := p.baseline(root)
	record, known := b[entryOf(b, f)]
	switch {
	case err != nil, p.Settings.Excludes(f.File), isRepeat && !known:
		return "", err
	case known:
		return newCopy(record, f.Subject), nil
	}
	return f.Message, nil
}

// Filter returns o with only the findings that are to be reported. With the check
// stale on, it adds those that take a view of the whole module.
func (p *Project) Filter(ctx context.Context, o *driver.Outcome) (*driver.Outcome, error) {
	all := o.Findings
	for _, m := range modulesOf(o) {
		b, err := p.baseline(m.root) // a broken file is an error even if nothing is found
		if err != nil {
			return nil, err
		}
		stale, err := p.stale(ctx, m, o, b)
		if err != nil {
			return nil, err
		}
		all = append(slices.Clip(all), stale...)
	}
	if len(all) > len(o.Findings) {
		slices.SortStableFunc(all, func(a, b driver.Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Start.Compare(b.Start)) })
	}
	filtered := *o
	filtered.Findings = nil
	for _, f := range all {
		var err error
		if f.Message, err = p.message(f, false); err != nil {
			return nil, err
		}
		if f.Message != "" {
			filtered.Findings = append(filtered.Findings, f)
		}
	}
	return &filtered, nil
}

// Wrap makes the analyzer, which is from [engine.New], report only what Filter would leave.
// It is for the hosts that have a driver of their own.
func (p *Project) Wrap() {
	run := p.analyzer.Run
	p.analyzer.Run = func(pass *analysis.Pass) (any, error) {
		quiet := *pass
		quiet.Report = func(analysis.Diagnostic) {}
		out, err := run(&quiet)
		if err != nil {
			return nil, err
		}
		result := out.(*engine.Result)
		for i, d := range result.Findings {
			err = cmp.Or(err, p.report(pass, d, result.Subjects[i], false))
		}
		for _, r := range result.Repeats {
			err = cmp.Or(err, p.report(pass, r.Diagnostic, r.Subject, true))
		}
		return result, err
	}
}

// report passes on a diagnostic, unless the project accepts it.
func (p *Project) report(pass *analysis.Pass, d analysis.Diagnostic, subject engine.Subject, isRepeat bool) (err error) {
	// cgo's output names the file that it was made from.
	file := pass.Fset.PositionFor(d.Pos, false).Filename
	if goenv.ModuleRoot(filepath.Dir(file)) == "" {
		file = pass.Fset.Position(d.Pos).Filename
	}
	f := driver.Finding{Span: driver.Span{File: file}, Check: d.Category, Message: d.Message, Subject: subject}
	if d.Message, err = p.message(f, isRepeat); d.Message != "" {
		pass.Report(d)
	}
	return err
}
