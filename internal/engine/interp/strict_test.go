package interp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/interp"
)

// TestStrictRunSeesMore has code that puts a b in r by a way that an ordinary run may leave out.
func TestStrictRunSeesMore(t *testing.T) {
	const decls = `
		type session struct{ r io.Reader; on bool }
		func (s *session) String() string { s.on = true; return "" }
		func fails(r *io.Reader) error { if _, err := os.Stat(""); err != nil { return err }; *r = a{}; return nil }
		func recovers(r *io.Reader) { defer func() { recover() }(); _ = os.Args[9]; *r = a{} }
		func grow(all []io.Reader, r io.Reader) []io.Reader { return append(all, r) }`
	for name, code := range map[string]string{
		"an escaped flag":  `s := &session{}; var p sync.Pool; p.Put(s); p.Get().(*session).on = true; if s.on { r = b{} }`,
		"an ignored error": `r = b{}; fails(&r)`,
		"a panic":          `r = b{}; recovers(&r)`,
		"a failed call":    `if f, _ := os.Open(""); f == nil { r = b{} }`,
		"a typed nil":      `var s *session; var v any = s; if v != nil { r = b{} }`,
		"a late store":     `c := make(chan int); go func() { <-c; r = b{}; c <- 1 }(); r = a{}; c <- 1; <-c`,
		"a shared array":   `base := make([]io.Reader, 0, len(os.Args)); x := grow(base, r); grow(base, b{}); if _, ok := x[0].(a); !ok { r = b{} }`,
		"a late round":     `x, y := r, r; for range os.Args { r, x, y = x, y, b{} }`,
	} {
		got := sources(t, true, decls, "var r io.Reader = a{}; "+code+"; send(r)")
		assert.Contains(t, got, "b", name)
	}
}

// TestStrictRunRulesOut has code in which exact steps keep the b from the copy.
func TestStrictRunRulesOut(t *testing.T) {
	const decls = `
		type config struct{ on bool }
		func (c *config) String() string { return "" }
		func fails(r *io.Reader) error { if _, err := os.Stat(""); err != nil { return err }; *r = a{}; return nil }
		func forwards(r *io.Reader) error { return fails(r) }`
	for name, code := range map[string]string{
		"a field that nothing assigns": `c := &config{}; var p sync.Pool; p.Put(c); if c.on { r = b{} }`,
		"a tested error":               `r = b{}; if fails(&r) != nil { return }`,
		"a forwarded error":            `r = b{}; if err := forwards(&r); err != nil { return }`,
		"a tested call":                `f, err := os.Open(""); if err != nil { return }; if f == nil { r = b{} }`,
		"a full slice":                 `base := []io.Reader{r}; x := append(base, r); same(append(base, b{})[1]); r = x[1]`,
		"a known loop":                 `for _, x := range []io.Reader{b{}, a{}} { r = x }`,
	} {
		assert.Equal(t, "a", sources(t, true, decls, "var r io.Reader = a{}; "+code+"; send(r)"), name)
	}
}

// TestNumbers demands that a test decides a branch only where Go's result is computed exactly.
func TestNumbers(t *testing.T) {
	for test, want := range map[string]string{
		`n := 2; n*3 == 6`:             "b",
		`n := 2; n<<1|1 == 4`:          "a",
		`n := int8(127); n+1 > 0`:      "a b",
		`n := uint(0); n-1 > 0`:        "a b",
		`n := 256; uint8(n) == 0`:      "a b",
		`n := 255; uint8(n) == 255`:    "b",
		`n := int64(1 << 62); n*4 > 0`: "a b",
		`s := "x"; s == "y"`:           "a",
	} {
		assert.Equal(t, want, sources(t, true, "", "var r io.Reader = a{}; if "+test+" { r = b{} }; send(r)"), test)
	}
}

func TestLimitEndsAllWork(t *testing.T) {
	w := new(interp.World)
	spend := func(n int) func() {
		return func() {
			interp.New(w).SpendMany(n)
			interp.New(w).SpendMany(n)
		}
	}
	assert.True(t, w.Limit(100, spend(50)))
	assert.False(t, w.Limit(100, spend(51)))
	assert.NotPanics(t, spend(1000), "the limit has ended")
	assert.PanicsWithValue(t, "other", func() { w.Limit(100, func() { panic("other") }) })
}
