package hosts

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver"
	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
	"github.com/zcvet/zcvet/internal/lab/vetjson"
)

// Each host returns its findings on all the packages of a folder.
var hosts = map[string]func(*testing.T, shell) []vetjson.Finding{
	"vet": func(t *testing.T, sh shell) []vetjson.Finding {
		return readJSON(t, sh.expect(0, "go", "vet", "-vettool="+zcvet(t), "-json", "./..."))
	},
	"report":        reportFindings,
	"lsp":           serverFindings,
	"golangci-lint": lintFindings,
}

func TestEveryHostGivesTheSameFindings(t *testing.T) {
	t.Parallel()
	slow(t)
	for _, name := range []string{"golden", "demo"} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(root, "testdata", name)
			standalone := readJSON(t, shell{t: t, dir: dir}.expect(0, zcvet(t), "-json", "./..."))
			require.NotEmpty(t, standalone)
			for host, findings := range hosts {
				t.Run(host, func(t *testing.T) {
					want := slices.Clone(standalone)
					if host == "golangci-lint" {
						for i := range want {
							want[i].Category = "" // it has no place for one
						}
					}
					require.Equal(t, listing(want), listing(findings(t, shell{t: t, dir: dir})))
				})
			}
		})
	}
}

func listing(findings []vetjson.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.String())
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func readJSON(t *testing.T, out output) []vetjson.Finding {
	findings, err := vetjson.Read(strings.NewReader(out.stdout))
	require.NoError(t, err)
	return findings
}

// position takes a line and a UTF-16 column, both from 0, to go vet's terms.
func position(file string, line, column int) string {
	text := driver.NewTexts(nil).Line(file, line+1)
	return fmt.Sprintf("%s:%d:%d", file, line+1, driver.ByteOffset(text, column)+1)
}

func reportFindings(t *testing.T, sh shell) (findings []vetjson.Finding) {
	var log struct {
		Runs [1]struct {
			Results []struct {
				RuleID    string
				Message   struct{ Text string }
				Locations [1]struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine, StartColumn int }
					}
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(sh.expect(3, zcvet(t), "report", "-format=sarif", "./...").stdout), &log))
	for _, r := range log.Runs[0].Results {
		at := r.Locations[0].PhysicalLocation
		name, err := url.PathUnescape(at.ArtifactLocation.URI)
		require.NoError(t, err)
		findings = append(findings, vetjson.Finding{
			Position: position(sh.path(name), at.Region.StartLine-1, at.Region.StartColumn-1),
			Category: r.RuleID,
			Message:  strings.NewReplacer("{{", "{", "}}", "}").Replace(r.Message.Text),
		})
	}
	return findings
}

func serverFindings(t *testing.T, sh shell) (findings []vetjson.Finding) {
	list := sh.expect(0, "go", "list", "-f", `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`, "./...").stdout
	files := strings.Split(strings.TrimSpace(list), "\n")
	e := startServer(t, zcvet(t))
	for _, file := range files {
		e.Open(file, drivertest.Read(t, file))
	}
	for _, file := range files {
		for _, d := range e.Await(file) {
			findings = append(findings, vetjson.Finding{
				Position: position(filepath.Clean(file), d.Range.Start.Line, d.Range.Start.Character), Category: d.Code, Message: d.Message,
			})
		}
	}
	require.Empty(t, e.Shown)
	return findings
}

func lintFindings(t *testing.T, sh shell) (findings []vetjson.Finding) {
	issues, _ := sh.with("GOLANGCI_LINT_CACHE="+t.TempDir()).lint(1, "--config="+exampleConfig, "./...")
	for _, i := range issues {
		findings = append(findings, vetjson.Finding{Position: i.Pos.String(), Message: i.Text})
	}
	return findings
}
