// Package golangci registers zcvet as a module plugin of golangci-lint.
//
// Its settings are the analyzer's flags: checks, go, proven and assume-tls.
// See docs/golangci-lint.md.
package golangci

import (
	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer"
	"github.com/zcvet/zcvet/internal/settings"
)

func init() {
	register.Plugin("zcvet", New)
}

// New returns the plugin, or an error that names a setting that is not valid.
func New(config any) (register.LinterPlugin, error) {
	a := analyzer.New(analyzer.Options{})
	if err := settings.Apply(&a.Flags, config); err != nil {
		return nil, err
	}
	dropRelated(a)
	return plugin{a}, nil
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

type plugin struct{ analyzer *analysis.Analyzer }

func (p plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	return []*analysis.Analyzer{p.analyzer}, nil
}

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
