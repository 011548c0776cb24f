// Package project applies what a team keeps beside its code, the settings file
// and the baseline of each module, in the same way in every host.
//
// Both act on findings after the analysis, so the driver's cache need not know
// of them. The caches of go vet and golangci-lint lie outside, and get a [Digest].
package project

import (
	"cmp"
	"context"
	"go/token"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/host/baseline"
	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/settings"
)

// The checks that a project treats apart.
const (
	staleCheck    = string(check.Stale)
	upstreamCheck = string(check.Upstream)
	bypassCheck   = string(check.Bypass)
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

// message returns what to report of a finding, or "" if every module that reports it accepts it.
func (p *Project) message(f driver.Finding, isRepeat bool) (string, error) {
	for _, c := range claimsOf(f) {
		if text, err := p.judge(c, isRepeat); text != "" || err != nil {
			return text, err
		}
	}
	return "", nil
}

// judge returns what to report of a claim, or "" if it is excluded or a baseline accepts it.
// A repeat is reported only for a copy that the baseline lacks.
func (p *Project) judge(c claim, isRepeat bool) (string, error) {
	if p.excludes(c) {
		return "", nil
	}
	// What a library's module accepts of its own code holds for its importers too.
	for _, c := range []claim{c, c.fromHolder()} {
		b, err := p.baseline(c.root)
		if err != nil {
			return "", err
		}
		if record, known := b[c.entry(b)]; known {
			return newCopy(record, c.Subject), nil
		}
	}
	if isRepeat {
		return "", nil
	}
	return c.Message, nil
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
		message, err := p.message(f, false)
		if err != nil {
			return nil, err
		}
		if message != "" {
			f.Message = message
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
	file := sourceFile(pass.Fset, d.Pos)
	f := driver.Finding{
		Span: driver.Span{File: file}, Check: d.Category, Message: d.Message, Subject: subject,
		Reports: []driver.Report{{Dir: cmp.Or(packageDir(pass), filepath.Dir(file)), Subject: subject}},
	}
	d.Message, err = p.message(f, isRepeat)
	if d.Message != "" {
		pass.Report(d)
	}
	return err
}

// sourceFile returns the file that the user edits. cgo's output lies in no module, and names the file that it was made from.
func sourceFile(fset *token.FileSet, pos token.Pos) string {
	file := fset.PositionFor(pos, false).Filename
	if goenv.ModuleRoot(filepath.Dir(file)) == "" {
		return fset.Position(pos).Filename
	}
	return file
}

// packageDir returns the folder of a package, or "" if it is in no module.
func packageDir(pass *analysis.Pass) string {
	for _, f := range pass.Files {
		if dir := filepath.Dir(sourceFile(pass.Fset, f.Package)); goenv.ModuleRoot(dir) != "" {
			return dir
		}
	}
	return ""
}
