package golangci

import (
	"flag"
	"os"
	"testing"

	"github.com/golangci/plugin-module-register/register"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/analyzer"
	"github.com/zcvet/zcvet/internal/host/goenv"
)

type object = map[string]any

func TestSettingsReachTheAnalyzer(t *testing.T) {
	newPlugin, err := register.GetPlugin("zcvet")
	require.NoError(t, err)
	p, err := newPlugin(object{"checks": []any{"all", "-loop"}, "go": 1.24, "proven": true, "assume-tls": nil})
	require.NoError(t, err)
	analyzers, err := p.BuildAnalyzers()
	require.NoError(t, err)
	for name, want := range map[string]string{"checks": "all,-loop", "go": "1.24", "proven": "true", "assume-tls": "false"} {
		assert.Equal(t, want, analyzers[0].Flags.Lookup(name).Value.String())
	}
	assert.Equal(t, "false", analyzer.Analyzer.Flags.Lookup("proven").Value.String(), "options belong to an instance")
}

// golangci-lint's cache keys are made of these names.
func TestNamesChangeWithTheBuild(t *testing.T) {
	id, err := goenv.BuildID()
	require.NoError(t, err)
	p, err := New(nil)
	require.NoError(t, err)
	analyzers, err := p.BuildAnalyzers()
	require.NoError(t, err)
	require.NoError(t, analysis.Validate(analyzers))
	assert.Equal(t, "zcvet", analyzers[0].Name)
	assert.Contains(t, analyzers[1].Name, id[:16])
	assert.Contains(t, analyzers[0].Requires[0].Name, id[:16])
	assert.NotContains(t, analyzer.Analyzer.Requires[0].Name, id[:16])
}

func TestBadSettings(t *testing.T) {
	for want, config := range map[string]any{
		`unknown setting "provn"; the settings are assume-tls, checks, go, proven`: object{"provn": true},
		`setting "proven": want true or false`:                                     object{"proven": "maybe"},
		`setting "checks": want a string or a list`:                                object{"checks": object{}},
		"hidden":                     object{"checks": "bogus"},
		"1.22":                       object{"go": "banana"},
		"settings must be an object": "all",
	} {
		_, err := New(config)
		assert.ErrorContains(t, err, want)
	}
}

func TestExampleShowsEverySetting(t *testing.T) {
	example, err := os.ReadFile("../.golangci.example.yml")
	require.NoError(t, err)
	analyzer.Analyzer.Flags.VisitAll(func(f *flag.Flag) {
		assert.Contains(t, string(example), "  # "+f.Name+": ")
	})
}
