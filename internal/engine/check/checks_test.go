package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func names(set Set) string {
	var on []string
	for _, c := range All() {
		if set[c.Name] {
			on = append(on, string(c.Name))
		}
	}
	return strings.Join(on, ",")
}

const defaults = "hidden,loop,upstream,chunked,bypass,require,directive,syscall,blocking,buffer,overwrite"

var lists = map[string]string{
	"":                 defaults,
	"default":          defaults,
	"all":              defaults + ",needed,possible,readall,hijack,stale",
	"default,needed":   defaults + ",needed",
	" loop , hidden ":  "hidden,loop",
	"-hidden":          strings.TrimPrefix(defaults, "hidden,"),
	"-needed":          defaults,
	"all,-default":     "needed,possible,readall,hijack,stale",
	"-all":             "",
	"loop,-loop":       "",
	"-all,-loop,loop":  "loop",
	"needed,needed":    "needed",
	"possible,default": defaults + ",possible",
}

func TestParseSet(t *testing.T) {
	for list, want := range lists {
		set, err := ParseSet(list)
		require.NoError(t, err, list)
		assert.Equal(t, want, names(set), list)
	}
	for _, list := range []string{"hiden", "Hidden", "loop,", ",", "-", "--loop", "- loop", "loop hidden", "internal"} {
		_, err := ParseSet(list)
		assert.ErrorContains(t, err, "want one of default, all, hidden, loop", list)
	}
}

func FuzzParseSet(f *testing.F) {
	for list := range lists {
		f.Add(list)
	}
	f.Add("-loop,")
	f.Fuzz(func(t *testing.T, list string) {
		set, err := ParseSet(list)
		if err != nil {
			for _, c := range All() {
				assert.ErrorContains(t, err, string(c.Name), "the error lists what is valid")
			}
			return
		}
		for name := range set {
			assert.True(t, slices.ContainsFunc(All(), func(c Info) bool { return c.Name == name }), name)
		}
		if strings.TrimSpace(list) == "" {
			return
		}
		// A last word decides its own check, and no other.
		for _, c := range All() {
			for sign, on := range map[string]bool{",": true, ",-": false} {
				got, err := ParseSet(list + sign + string(c.Name))
				require.NoError(t, err)
				for _, other := range All() {
					assert.Equal(t, other == c && on || other != c && set[other.Name], got[other.Name])
				}
			}
		}
	})
}
