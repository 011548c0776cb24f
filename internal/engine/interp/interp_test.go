package interp_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A recorder notes the type of each source that reaches a copy. One that the graph supplies gets a question mark.
type recorder struct {
	interp.Bystander
	m       *interp.Machine
	sources []string
}

func (*recorder) Follows(*ir.Func) bool { return true }

func (r *recorder) Copy(_ *interp.Site, _ string, _ stream.Op, _, src interp.Value) {
	r.m.Each(src, func(a *interp.Atom) {
		switch a.Kind {
		case interp.Box:
			r.sources = append(r.sources, a.Type.Decl.Name)
		case interp.Lazy:
			for _, l := range r.m.Labels(a) {
				if l.Type != nil {
					r.sources = append(r.sources, l.Type.Decl.Name+"?")
				}
			}
		}
	})
}

// sources runs some code, and returns the types that reach its copies.
func sources(t *testing.T, strict bool, decls, code string) string {
	const common = `
		type a struct{ io.Reader }
		type b struct{ io.Reader }
		type holder struct{ r io.Reader }
		var shared holder
		func set() { shared.r = a{}; time.Sleep(1); shared.r = b{} }
		func same(r io.Reader) io.Reader { return r }
		func send(r io.Reader) { io.Copy(io.Discard, r) }
	`
	program, unit := lowertest.Unit(t, common+decls+"\nfunc run(on bool) { "+code+" }")
	m := interp.New(&interp.World{Program: program, Own: unit, Graph: graph.Solve(program, unit), Strict: strict})
	host := &recorder{m: m}
	m.Host = host
	m.Run(new(interp.Site), unit.Func("run"), nil)
	slices.Sort(host.sources)
	return strings.Join(slices.Compact(host.sources), " ")
}

func TestSources(t *testing.T) {
	for code, want := range map[string]string{
		`var r io.Reader = a{}; if on { r = b{} }; send(r)`:            "a b",
		`var r io.Reader = a{}; if on { r = b{} }; if !on { send(r) }`: "a",
		`same(b{}); send(same(a{}))`:                                   "a",
		`x, y := &holder{a{}}, &holder{b{}}; same(y.r); send(x.r)`:     "a",
		`x := holder{a{}}; y := x; x.r = b{}; send(y.r)`:               "a",
		`var r io.Reader = a{}; defer func() { send(r) }(); r = b{}`:   "b",
		`for _, r := range []io.Reader{a{}, b{}} { send(r) }`:          "a b",
		`send(shared.r)`: "b?",
		`r := shared.r; if _, ok := r.(b); !ok { send(r) }`:                    "",
		`shared.r = a{}; send(shared.r)`:                                       "a",
		`send([]io.Reader{` + strings.Repeat("a{}, ", 80) + `}[len(os.Args)])`: "a?",
		`c := make(chan error); for c != nil { <-c; c = nil }; send(a{})`:      "a",
	} {
		assert.Equal(t, want, sources(t, false, "", code), code)
	}
}
