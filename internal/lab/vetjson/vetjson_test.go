package vetjson

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReadJoinsDocumentsAndTestVariants(t *testing.T) {
	got, err := Read(strings.NewReader(`{}
		{"b": {"x": [{"posn": "b.go:1:2", "category": "c", "message": "m"}]},
		 "b [b.test]": {"x": [{"posn": "b.go:1:2", "category": "c", "message": "m"}]}}
		{"a": {"x": [{"posn": "a.go:3:4", "category": "d", "message": "n"}]}}`))
	require.NoError(t, err)
	require.Equal(t, []Finding{{"a.go:3:4", "d", "n"}, {"b.go:1:2", "c", "m"}}, got)
}

func TestReadRefusesFailures(t *testing.T) {
	_, err := Read(strings.NewReader(`{"a": {"x": {"error": "out of cheese"}}}`))
	require.ErrorContains(t, err, "out of cheese")
	_, err = Read(strings.NewReader(`panic: oops`))
	require.Error(t, err)
}
