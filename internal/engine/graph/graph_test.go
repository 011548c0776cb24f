package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
)

const common = `
	type a struct{ io.Reader }
	type b struct{ io.Reader }
	func send(r io.Reader) { io.Copy(io.Discard, r) }
	func drop(r io.Reader) {}
`

func solve(t *testing.T, code string) *graph.Graph {
	g := graph.Solve(lowertest.Unit(t, common+code))
	require.Len(t, g.Copies, 1)
	return g
}

// In each program an a reaches the copy, and a b does not.
func TestWhatReachesACopy(t *testing.T) {
	for name, code := range map[string]string{
		"registry": `var on = map[string]func(io.Reader){}
			func init() { on["x"] = send }
			func run(k string) { on[k](a{}); drop(b{}) }`,
		"field of type any": `type slot struct{ v any }
			func (s *slot) set(v any) { s.v = v }
			func (s *slot) get() any { return s.v }
			func put(s *slot) { s.set(a{}); s.set(b{}) }
			func run(s *slot) { send(s.get().(a)) }`,
		"promoted method": `type sender interface{ send(io.Reader) }
			type base struct{}
			func (base) send(r io.Reader) { send(r) }
			type outer struct{ sender }
			func run() { var s sender = outer{base{}}; s.send(a{}); drop(b{}) }`,
		"bound method": `type box struct{}
			func (box) put(r io.Reader) { send(r) }
			func apply(f func(io.Reader)) { f(a{}) }
			func run() { apply(box{}.put); drop(b{}) }`,
		"two channels": `func run() {
			x, y := make(chan io.Reader), make(chan io.Reader)
			x <- a{}; y <- b{}; send(<-x); drop(<-y) }`,
		"two limits":           `func run() { send(io.LimitReader(a{}, 1)); drop(io.LimitReader(b{}, 1)) }`,
		"overwritten variable": `func run() { var r io.Reader; f := func() { send(r) }; r = b{}; r = a{}; f() }`,
		"wrapped in place": `type box struct{ r io.Reader }
			func with(r io.Reader) io.Reader { if r == nil { return nil }; return b{r} }
			func (x *box) fill(first, second bool) {
				x.r = a{}
				if first { send(x.r); x.r = a{} }
				if second { x.r = with(x.r) }
			}`,
		"changed by a call in between": `type box struct{ r io.Reader }
			func (x *box) reset() { x.r = a{} }
			func (x *box) fill(on bool) { x.r = nil; x.reset(); if on { send(x.r); x.r = nil }; drop(b{}) }`,
		"changed through an alias": `type box struct{ r io.Reader }
			func (x *box) fill(y *box, on bool) { x.r = nil; y.r = a{}; if on { send(x.r); x.r = nil }; drop(b{}) }`,
		"changed through an alias at once": `type box struct{ r io.Reader }
			func (x *box) fill(y *box) { x.r = nil; y.r = a{}; send(x.r); drop(b{}) }`,
		"seen through an alias in between": `type box struct{ r io.Reader }
			func (x *box) fill(y *box) { x.r = a{}; r := y.r; x.r = nil; send(r); drop(b{}) }`,
		"changed through a pointer at once": `func run() { var r io.Reader; all := []*io.Reader{&r}; r = nil; *all[0] = a{}; send(r); drop(b{}) }`,
		"a pointer that is passed": `func set(p *io.Reader) { *p = a{} }
			func run() { var r, other io.Reader = nil, b{}; set(&r); send(r); _ = &other }`,
		"a pointer that is stored again and again": `type box struct{ p *io.Reader }
			func (x *box) take(y *box) { x.p = y.p; send(*x.p) }
			func run() { var r io.Reader = a{}; new(box).take(&box{&r}); drop(b{}) }`,
		"a list that is a stream": `type list []io.Reader
			func (l *list) Read(p []byte) (int, error) { return 0, nil }
			func (l *list) add(r io.Reader) { *l = append(*l, r) }
			func run() { var l list; l.add(a{}); send(l[0]); drop(b{}) }`,
		"changed in an earlier round": `type box struct{ r io.Reader }
			func (x *box) fill(n int) { x.r = nil; for range n { send(x.r); x.r = a{} }; drop(b{}) }`,
		"changed in an earlier call": `type box struct{ r io.Reader }
			func (x *box) fill(first, on bool) { if first { x.r = nil }; if on { send(x.r); x.r = a{} }; drop(b{}) }`,
		"many callees": "var all = []func(io.Reader){" + strings.Repeat("func(r io.Reader) { drop(r) }, ", 200) + `send}
			func run(i int) { all[i](a{}); drop(b{}) }`,
	} {
		t.Run(name, func(t *testing.T) {
			g := solve(t, code)
			var names []string
			for _, l := range g.Slice(g.Copies, graph.Handling).Candidates {
				names = append(names, l.Type.Name)
			}
			assert.Contains(t, names, "p.a")
			assert.NotContains(t, names, "p.b")
		})
	}
}

func TestConnectionIsAssumedOnlyWithNoneInSight(t *testing.T) {
	const relay = `func Relay(c net.Conn) { send(c) }
		type tunnel struct{ net.Conn }
		type Dialer interface{ Dial(string) (net.Conn, error) }
	`
	for code, want := range map[string]bool{
		``:                               true,
		`func run() { Relay(tunnel{}) }`: false,
		`func Run(d Dialer) { Relay(tunnel{}); c, _ := d.Dial(""); send(c) }`: true,
	} {
		g, assumed := solve(t, relay+code), false
		for _, l := range g.Labels(g.Copies[0].Src) {
			assumed = assumed || l.Kind == graph.Assumed
		}
		assert.Equal(t, want, assumed, code)
	}
}

func TestSliceLeavesOutUnrelatedCode(t *testing.T) {
	code := `func open() io.Reader { return a{} }
		func run() { send(open()); other0() }
	`
	for i := range 100 {
		code += fmt.Sprintf("func other%d() { drop(b{}) }\n", i)
	}
	program, unit := lowertest.Unit(t, common+code)
	g := graph.Solve(program, unit)
	s := g.Slice(g.Copies, graph.Handling)
	var has, leads []string
	for _, fn := range unit.Funcs {
		if s.Has(fn) {
			has = append(has, fn.Name)
		}
		if s.Leads(fn) {
			leads = append(leads, fn.Name)
		}
	}
	assert.ElementsMatch(t, []string{"run", "open", "send"}, has)
	assert.ElementsMatch(t, []string{"run", "send"}, leads)
}
