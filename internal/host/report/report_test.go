package report

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/host/display"
	"github.com/zcvet/zcvet/internal/host/driver"
)

var dir = filepath.FromSlash("/src")

// example returns a finding on "wrap{f}" in the last of the lines of text.
func example(name, text string) (display.View, driver.Finding) {
	file, line := filepath.Join(dir, name), strings.Count(text, "\n")+1
	span := func(from, to int) driver.Span {
		return driver.Span{File: file, Start: driver.Point{Line: line, Column: from}, End: driver.Point{Line: line, Column: to}}
	}
	return display.View{Dir: dir, Texts: driver.NewTexts(driver.Overlay{file: []byte(text)})}, driver.Finding{
		Span: span(14, 21), Check: "hidden", Message: "wrap hides f", URL: "https://example.com/hidden",
		Path: []driver.Step{{Span: span(2, 22), Message: "copied here"}},
		Fix:  &driver.Fix{Message: "Unwrap f", Edits: []driver.Edit{{Span: span(14, 21), Text: "f"}}},
	}
}

const source = "\tio.Copy(é, wrap{f})"

func write(t *testing.T, f Format, v display.View, o driver.Outcome) string {
	var out strings.Builder
	require.NoError(t, f.Write(&out, v, &o))
	return out.String()
}

func only(findings ...driver.Finding) driver.Outcome { return driver.Outcome{Findings: findings} }

func TestText(t *testing.T) {
	v, f := example("a/b.go", source)
	assert.Equal(t, `a/b.go:1:14: wrap hides f (hidden)
     1 | io.Copy(é, wrap{f})
       |            ^^^^^^^
  path:    a/b.go:1:2: copied here
  -fix:    Unwrap f
  see:     https://example.com/hidden

1 finding; zcvet -fix mends 1.
`, write(t, Text, v, only(f)))
	assert.Empty(t, write(t, Text, v, only()))
}

func TestGitHub(t *testing.T) {
	v, f := example("a,b:c%.go", source)
	assert.Equal(t, "::warning file=a%2Cb%3Ac%25.go,line=1,endLine=1,col=13,endColumn=20,title=zcvet (hidden)::wrap hides f"+
		"%0Aa,b:c%25.go:1:2: copied here%0AFix (zcvet -fix): Unwrap f%0Ahttps://example.com/hidden\n", write(t, GitHub, v, only(f)))
	f.End.Line++
	assert.Contains(t, write(t, GitHub, v, only(f)), "line=1,endLine=2,title=")
}

func TestNoNameForgesAWorkflowCommand(t *testing.T) {
	const hostile = "::error::a\n::error::b\r::error::c ##[error]d \x1b[2J"
	v, f := example(hostile, source+" // ##[error]e \r::error::f")
	f.Message, f.Path[0].Message, f.Fix.Message = hostile, hostile, hostile
	for format := range writers {
		out := write(t, format, v, only(f))
		lines := strings.FieldsFunc(out, func(r rune) bool { return r == '\n' || r == '\r' })
		if format == GitHub {
			// The runner reads a line that starts a command as that command alone.
			require.Len(t, lines, 1)
			properties, _, _ := strings.Cut(strings.TrimPrefix(out, "::warning "), "::")
			assert.True(t, strings.HasSuffix(properties, "title=zcvet (hidden)"), properties)
			continue
		}
		assert.NotContains(t, out, "\x1b")
		for _, line := range lines {
			assert.NotRegexp(t, `^\s*::|##\[`, line, format)
		}
	}
}

func sarif(t *testing.T, v display.View, o driver.Outcome) (run struct {
	Results     []json.RawMessage
	Invocations json.RawMessage
}) {
	var log struct {
		Version string
		Runs    []json.RawMessage
	}
	require.NoError(t, json.Unmarshal([]byte(write(t, SARIF, v, o)), &log))
	require.Equal(t, "2.1.0", log.Version)
	require.Len(t, log.Runs, 1)
	require.NoError(t, json.Unmarshal(log.Runs[0], &run))
	return run
}

func TestSARIF(t *testing.T) {
	v, f := example("mon café/a#.go", source)
	f.Message = "struct{} at fs[0](1)"
	const (
		artifact = `"artifactLocation": {"uri": "mon%20caf%C3%A9/a%23.go"}`
		region   = `{"startLine": 1, "startColumn": 13, "endLine": 1, "endColumn": 20}`
	)
	assert.JSONEq(t, `{
		"ruleId": "hidden", "level": "warning", "message": {"text": "struct{{}} at fs\\[0\\](1)"},
		"locations": [{"physicalLocation": {`+artifact+`, "region": `+region+`}}],
		"relatedLocations": [{"id": 1, "message": {"text": "copied here"}, "physicalLocation": {`+artifact+`,
			"region": {"startLine": 1, "startColumn": 2, "endLine": 1, "endColumn": 21}}}],
		"codeFlows": [{"threadFlows": [{"locations": [
			{"location": {"message": {"text": "the finding"}, "physicalLocation": {`+artifact+`, "region": `+region+`}}},
			{"location": {"message": {"text": "copied here"}, "physicalLocation": {`+artifact+`,
				"region": {"startLine": 1, "startColumn": 2, "endLine": 1, "endColumn": 21}}}}]}]}],
		"fixes": [{"description": {"text": "Unwrap f"}, "artifactChanges": [{`+artifact+`,
			"replacements": [{"deletedRegion": `+region+`, "insertedContent": {"text": "f"}}]}]}],
		"partialFingerprints": {"zcvet/v1": "e0c34524ca8a1711:1"}
	}`, string(sarif(t, v, only(f)).Results[0]))
}

func TestRulesHaveWhatCodeScanningNeeds(t *testing.T) {
	for _, c := range engine.Checks() {
		assert.NotEmpty(t, rule(c).FullDescription.Text, c.Name)
		assert.LessOrEqual(t, len(rule(c).FullDescription.Text), 1024, c.Name)
		assert.Contains(t, rule(c).Help.Text, "## Good", c.Name)
	}
}

func TestSARIFTellsCleanFromFailed(t *testing.T) {
	run := sarif(t, display.View{}, only())
	assert.NotNil(t, run.Results)
	assert.JSONEq(t, `[{"executionSuccessful": true}]`, string(run.Invocations))
	run = sarif(t, display.View{}, driver.Outcome{Errors: []driver.Error{{Position: "a.go:1:2", Message: "undefined: x"}}})
	assert.JSONEq(t, `[{"executionSuccessful": false, "toolExecutionNotifications":
		[{"level": "error", "message": {"text": "a.go:1:2: undefined: x"}}]}]`, string(run.Invocations))
}

func TestFingerprints(t *testing.T) {
	v, f := example("a.go", source)
	assert.Equal(t, fingerprint(v, f), fingerprint(example("a.go", "\n\n\t"+source)), "the line has only moved")
	assert.NotEqual(t, fingerprint(v, f), fingerprint(example("b.go", source)))
	assert.NotEqual(t, fingerprint(v, f), fingerprint(example("a.go", source+"; g()")))
	assert.Contains(t, string(sarif(t, v, only(f, f)).Results[1]), fingerprint(v, f)+":2")
}
