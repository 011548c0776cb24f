package load_test

import (
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/facts"
	"github.com/zcvet/zcvet/internal/engine/load"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

func selection(t *testing.T, decls string) *load.Selection {
	p := lowertest.Check(t, decls)
	p.Deps = facts.Merge(nil)
	p.Shapes = shape.NewClassifier(p.Types, p)
	return load.Select(p)
}

// marked returns the names of the functions that have a mark, in source order.
func marked(s *load.Selection, has func(load.Decl) bool) (names []string) {
	for _, d := range s.Decls {
		if d.Func != nil && has(d) {
			names = append(names, d.Func.Name())
		}
	}
	return names
}

func TestWhatGetsASummary(t *testing.T) {
	const frame = "type holder struct{ r io.Reader }; var kept any; func f"
	for decl, want := range map[string]bool{
		`(w io.Writer, r io.Reader) { io.Copy(w, r) }`:            true,
		`() io.Reader { return nil }`:                             true,
		`(h *holder, r io.Reader) { h.r = r }`:                    true,
		`(r io.Reader) { _, _ = r.(io.WriterTo) }`:                true,
		`(h http.Header) { h.Set("Content-Length", "1") }`:        true,
		`(r *http.Request) bool { return r.Method == "GET" }`:     true,
		`(r io.Reader) { http.NewRequest("PUT", "http://h", r) }`: true,
		`(v any) { kept = v }`:                                    true,
		`() any { return kept }`:                                  true,
		`(name string) int { return len(strings.Fields(name)) }`:  false,
		`(r io.Reader, p []byte) { r.Read(p) }`:                   false, // it uses a stream, and passes none on
		`(v any) bool { return v == nil }`:                        false,
	} {
		built := marked(selection(t, frame+decl), func(d load.Decl) bool { return d.Built })
		assert.Equal(t, want, len(built) == 1, decl)
	}
}

func TestMarksSpreadToCallers(t *testing.T) {
	s := selection(t, `
		func pump(w io.Writer, r io.Reader, p []byte) { for { n, _ := r.Read(p); w.Write(p[:n]) } }
		func Send(name string) { f, _ := os.Open(name); pump(os.Stdout, f, nil) }
		func first() { Send("a") }
		func second() { first() }
		func Nap() { time.Sleep(1) }
		func napper() { Nap() }
		func starter() { go time.Sleep(1) }`)
	assert.Equal(t, []string{"pump", "Send", "first"}, marked(s, func(d load.Decl) bool { return d.Leads }), "and one caller that names no stream")
	assert.Equal(t, []string{"Nap", "napper"}, marked(s, func(d load.Decl) bool { return d.Waits }), "a goroutine holds nobody up")

	index := s.Index()
	assert.Equal(t, []string{"Send"}, index.Leads)
	assert.Equal(t, []string{"Nap"}, index.Waits)
}

func TestHelpersOfAWrapperAreDetailed(t *testing.T) {
	s := selection(t, `type T struct{}
		func (T) Read(p []byte) (int, error) { one(); return 0, nil }
		func one() { two() }; func two() { three() }; func three() { codec() }; func codec() {}; func other() {}`)
	assert.Equal(t, []string{"Read", "one", "two", "three"}, marked(s, func(d load.Decl) bool { return d.Detailed }))
}

func TestBuildMakesSSAOnlyForTheSelection(t *testing.T) {
	funcs, faults := selection(t, `func name() int { return 1 }; func send(w io.Writer, r io.Reader) { io.CopyN(w, r, int64(name())) }`).Build()
	require.Empty(t, faults)
	require.Len(t, funcs, 1)
	assert.Equal(t, "send", funcs[0].SSA.Name())
	assert.NotEmpty(t, funcs[0].SSA.Blocks)
}

func TestSwitches(t *testing.T) {
	s := selection(t, `var on = true; var off bool; var set bool; var lent bool; var Exported bool
		func f() *bool { set = true; return &lent }`)
	for name, want := range map[string][2]bool{"on": {true, true}, "off": {false, true}, "set": {}, "lent": {}, "Exported": {}} {
		value, ok := s.Switch(s.Types.Scope().Lookup(name))
		assert.Equal(t, want, [2]bool{value, ok}, name)
	}
}

func TestUnreadFields(t *testing.T) {
	s := selection(t, `type T struct{ counted, shown, Exported int }; func (t *T) f() int { t.counted++; t.shown++; return t.shown }`)
	for field := range s.Types.Scope().Lookup("T").Type().Underlying().(*types.Struct).Fields() {
		assert.Equal(t, field.Name() == "counted", s.IsUnread(field), field.Name())
	}
}
