package dispatch

import (
	"go/version"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var versions = map[string]Version{
	"1.22": 22, "1.24.3": 24, "go1.25": 25, "go1.25rc1": 25, "1.23beta2": 23, "1.999": Newest,
	"": 0, "1": 0, "1.": 0, "1.21": 0, "1.9": 0, "1.024": 0, "2.24": 0, "v1.24": 0, "1.24.": 0, "1.24\n": 0, "24": 0,
}

func TestParseVersion(t *testing.T) {
	for text, want := range versions {
		got, err := ParseVersion(text)
		assert.Equal(t, want, got, "%q", text)
		if want == 0 {
			assert.ErrorContains(t, err, "want 1.22 or later", "%q", text)
		} else {
			assert.NoError(t, err)
		}
	}
}

// FuzzParseVersion holds the parser to package go/version.
func FuzzParseVersion(f *testing.F) {
	for text := range versions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseVersion(text)
		name := "go" + strings.TrimPrefix(text, "go")
		lang := version.Lang(name)
		supported := version.Compare(lang, "go"+Oldest.String()) >= 0
		if err != nil {
			assert.False(t, supported && name == lang && version.Compare(lang, "go1.999") <= 0, "a plain release is refused")
			return
		}
		again, err := ParseVersion(got.String())
		require.NoError(t, err)
		assert.Equal(t, got, again)
		assert.True(t, Oldest <= got && got <= Newest)
		if lang == "" {
			return // go/version also refuses a patch number with leading zeros
		}
		if newest := "go" + Newest.String(); version.Compare(lang, newest) > 0 {
			lang = newest
		}
		assert.Equal(t, lang, "go"+got.String())
	})
}
