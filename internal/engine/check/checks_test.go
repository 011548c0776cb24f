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

// where returns the checks that pass a test.
func where(test func(Check) bool) Set {
	set := Set{}
	for _, c := range All() {
		set[c.Name] = test(c)
	}
	return set
}

// lists returns values of the option, and the checks that each turns on.
func lists() map[string]Set {
	defaults := where(func(c Check) bool { return c.Default })
	return map[string]Set{
		"":                 defaults,
		"default":          defaults,
		"all":              where(func(Check) bool { return true }),
		"default,needed":   where(func(c Check) bool { return c.Default || c.Name == Needed }),
		" loop , hidden ":  {Hidden: true, Loop: true},
		"-hidden":          where(func(c Check) bool { return c.Default && c.Name != Hidden }),
		"-needed":          defaults,
		"all,-default":     where(func(c Check) bool { return !c.Default }),
		"-all":             {},
		"loop,-loop":       {},
		"-all,-loop,loop":  {Loop: true},
		"needed,needed":    {Needed: true},
		"possible,default": where(func(c Check) bool { return c.Default || c.Name == Possible }),
	}
}

func TestNoisyChecksAreOff(t *testing.T) {
	assert.Equal(t, "needed,possible,stale", names(where(func(c Check) bool { return !c.Default })))
}

func TestParseSet(t *testing.T) {
	for list, want := range lists() {
		set, err := ParseSet(list)
		require.NoError(t, err, list)
		assert.Equal(t, names(want), names(set), list)
	}
	for _, list := range []string{"hiden", "Hidden", "loop,", ",", "-", "--loop", "- loop", "loop hidden", "internal"} {
		_, err := ParseSet(list)
		assert.ErrorContains(t, err, "want one of default, all, hidden, loop", list)
	}
}

func FuzzParseSet(f *testing.F) {
	for list := range lists() {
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
			assert.True(t, slices.ContainsFunc(All(), func(c Check) bool { return c.Name == name }), name)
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
					assert.Equal(t, other.Name == c.Name && on || other.Name != c.Name && set[other.Name], got[other.Name])
				}
			}
		}
	})
}
