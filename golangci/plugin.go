// Package golangci registers zcvet as a module plugin of golangci-lint.
//
// Its settings are the analyzer's flags, and win over those of .zcvet.yml.
// See docs/golangci-lint.md.
package golangci

import (
	"context"
	"os"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/goenv"
	"github.com/zcvet/zcvet/internal/host/project"
	"github.com/zcvet/zcvet/internal/host/settings"
)

func init() {
	register.Plugin("zcvet", New)
}

// New returns the plugin, or an error that names a setting that is not valid.
func New(config any) (register.LinterPlugin, error) {
	a := engine.NewLinter(engine.Options{})
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p, err := project.Open(dir, a)
	if err != nil {
		return nil, err
	}
	if err := settings.Apply(&a.Flags, config); err != nil {
		return nil, err
	}
	digest, err := p.Digest(context.Background())
	if err != nil {
		return nil, err
	}
	p.Wrap()
	dropRelated(a)
	return plugin{a, digest}, nil
}

// dropRelated makes a report no related locations. golangci-lint would turn
// each into an issue of its own, which //nolint on the finding does not silence.
func dropRelated(a *analysis.Analyzer) {
	run := a.Run
	a.Run = func(pass *analysis.Pass) (any, error) {
		filtered := *pass
		filtered.Report = func(d analysis.Diagnostic) {
			d.Related = nil
			pass.Report(d)
		}
		return run(&filtered)
	}
}

type plugin struct {
	analyzer *analysis.Analyzer
	digest   string // of the settings file and the baselines
}

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	id, err := goenv.BuildID()
	if err != nil {
		return nil, err
	}
	// golangci-lint keys its cache on its version, which need not change when the
	// plugin does, and on the names of analyzers: a linter's own for its issues,
	// and each one's for its facts. Ours must keep its name, which would else
	// start every message, so one that does nothing stands beside it.
	suffix := "_" + id[:16]
	stamp := &analysis.Analyzer{
		Name: p.analyzer.Name + suffix + "_" + p.digest[:16],
		Doc:  "keep the cached issues of each build of zcvet, settings file and baseline apart",
		Run:  func(*analysis.Pass) (any, error) { return nil, nil },
	}
	return []*analysis.Analyzer{renameRequired(p.analyzer, suffix, map[*analysis.Analyzer]*analysis.Analyzer{}), stamp}, nil
}

// renameRequired returns a copy of a, whose requirements are copies with a
// suffix on their names.
func renameRequired(a *analysis.Analyzer, suffix string, copies map[*analysis.Analyzer]*analysis.Analyzer) *analysis.Analyzer {
	c := *a
	c.Requires = nil
	for _, required := range a.Requires {
		if copies[required] == nil {
			copies[required] = renameRequired(required, suffix, copies)
			copies[required].Name += suffix
		}
		c.Requires = append(c.Requires, copies[required])
	}
	c.Run = func(pass *analysis.Pass) (any, error) {
		original := *pass
		original.ResultOf = map[*analysis.Analyzer]any{}
		for i, required := range a.Requires {
			original.ResultOf[required] = pass.ResultOf[c.Requires[i]]
		}
		return a.Run(&original)
	}
	return &c
}

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
