package remedy

import (
	"math/bits"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachReasonHasItsSectionInTheManual(t *testing.T) {
	text, err := os.ReadFile("../../../docs/fixes.md")
	require.NoError(t, err)
	lines := strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n")
	for r := range Reason(len(reasons)) {
		assert.NotEmpty(t, r.Of("it").Why(), r)
		assert.Contains(t, lines, "### "+r.Heading(), r)
	}
}

func TestEachRiskHasAClause(t *testing.T) {
	assert.Len(t, risks, bits.Len(uint(Corrects)), "Corrects is the last")
	assert.Equal(t, risks[0]+"; "+risks[len(risks)-1], (Lags | Corrects).String())
}
