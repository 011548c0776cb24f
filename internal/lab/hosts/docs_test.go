package hosts

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/host/driver/drivertest"
)

var (
	codeBlock    = regexp.MustCompile("(?s)```.*?```")
	relativeLink = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

func prose(t *testing.T, page string) string {
	return codeBlock.ReplaceAllString(drivertest.Read(t, page), "")
}

func anchors(t *testing.T, page string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		all = append(all, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/checks/*.md"} {
		pages, _ := filepath.Glob(filepath.Join(root, pattern))
		require.NotEmpty(t, pages)
		for _, page := range pages {
			for _, m := range relativeLink.FindAllStringSubmatch(prose(t, page), -1) {
				target, anchor := page, m[2]
				if m[1] != "" {
					target = filepath.Join(filepath.Dir(page), m[1])
				}
				found, _ := filepath.Glob(target)
				if assert.NotEmpty(t, found, "%s links to %s", page, target) && anchor != "" {
					assert.Contains(t, anchors(t, target), anchor, "%s links to %s", page, target)
				}
			}
		}
	}
}

var shownOutput = regexp.MustCompile("(?s)```(?:text|diff)\n(.*?)```")

// TestTheGuideShowsWhatHappens takes the guide's steps on the demo.
func TestTheGuideShowsWhatHappens(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: t.TempDir()}
	require.NoError(t, os.CopyFS(sh.dir, os.DirFS(filepath.Join(root, "testdata", "demo"))))
	sh.expect(0, "go", "mod", "init", "demo")
	printed := sh.expect(3, zcvet(t)).stderr + sh.expect(3, zcvet(t), "report").stdout + sh.expect(0, zcvet(t), "-fix", "-diff").stdout
	sh.expect(0, zcvet(t), "-fix")
	sh.expect(3, zcvet(t))
	sh.expect(0, zcvet(t), "-fix", "-unsafe-fixes")
	sh.expect(0, zcvet(t))
	printed += sh.expect(0, zcvet(t), "explain", "relay.go:35").stdout

	lines := strings.Split(printed, "\n")
	for _, page := range []string{"README.md", "docs/guide.md"} {
		blocks := shownOutput.FindAllStringSubmatch(drivertest.Read(t, filepath.Join(root, page)), -1)
		require.NotEmpty(t, blocks)
		for _, block := range blocks {
			for line := range strings.SplitSeq(block[1], "\n") {
				assert.True(t, slices.Contains(lines, line), "%s shows a line that zcvet does not print:\n%s", page, line)
			}
		}
	}
}
