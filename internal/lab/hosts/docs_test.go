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
