package fix

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachReasonHasItsPlaceInTheManual(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^a-z0-9 #\n-]`)
	for r := range Reason(len(reasons)) {
		assert.NotEmpty(t, r.Of("it").Why(), r)
		page, anchor, hasAnchor := strings.Cut(r.Manual(), "#")
		text, err := os.ReadFile("../../../docs/" + page)
		require.NoError(t, err)
		if hasAnchor {
			anchors := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(text)), ""), " ", "-")
			assert.Contains(t, anchors, "#-"+anchor+"\n", r)
		}
	}
}
