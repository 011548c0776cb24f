package hosts

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

func downloads(t *testing.T) shell {
	return shell{t: t, dir: drivertest.Tree(t, drivertest.Read(t, filepath.Join("testdata", "downloads.txtar")))}.with("GOFLAGS=")
}

func TestReportIsAPlan(t *testing.T) {
	t.Parallel()
	report := downloads(t).expect(3, zcvet(t), "report", "./...").stdout
	outline := regexp.MustCompile(`(?m)^(Plan.*|Other.*|\w+\.go:\d+|  \d\.\d \S+|  Start with \S+| +whose: +\S+)`).FindAllString(report, -1)
	assert.Equal(t, []string{
		"Plan 1: zcvet -fix does it all",
		"upload.go:13",
		"  1.1 plain", "      whose:   yours,",
		"Plan 2: a dependency is in the way",
		"server.go:27", "server.go:29",
		"  Start with 2.2:",
		"  2.1 *recorder", "      whose:   yours,",
		"  2.2 squeeze.writer", "      whose:   example.com/squeeze,",
		"Other findings",
		"upload.go:16",
	}, outline, report)
	assert.Regexp(t, `rec := &recorder.*\n +later: +no repair helps before 2.2;`, report)
}

// The recipe is taken from the report as a user would paste it.
func TestFollowingThePlanEndsIt(t *testing.T) {
	t.Parallel()
	sh := downloads(t)
	recipe := regexp.MustCompile(`(?s)    bare, wrapped.*?\n    }\)`).FindString(sh.expect(3, zcvet(t), "report", "./...").stdout)
	require.NotEmpty(t, recipe)
	sh.replace("server.go", "h = squeeze.Handler(h)", strings.Replace(recipe, "middleware", "squeeze.Handler", 1))
	sh.replace("server.go", `"net/http"`, "\"net/http\"\n\"strings\"")
	assert.NotContains(t, sh.expect(3, zcvet(t), "report", "./...").stdout, "squeeze")

	sh.expect(0, zcvet(t), "-fix", "-unsafe-fixes", "./...")
	sh.expect(0, zcvet(t), "./...")
	sh.expect(0, "go", "test", ".")
}
