package wrapper_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/lower/lowertest"
	"github.com/zcvet/zcvet/internal/engine/stream"
	"github.com/zcvet/zcvet/internal/engine/wrapper"
)

// destinations returns the summaries of what reaches the destination of a program's first copy.
func destinations(t *testing.T, code string) (all []*stream.Stream) {
	program, unit := lowertest.Unit(t, code)
	g := graph.Solve(program, unit)
	summaries := wrapper.NewSummaries(&interp.World{Program: program, Own: unit, Graph: g})
	for _, l := range g.Labels(g.Copies[0].Dst) {
		all = append(all, summaries.Of(l, stream.Destination)...)
	}
	return all
}

func TestUse(t *testing.T) {
	const deadline = `if w.timeout > 0 { w.c.SetDeadline(time.Now().Add(w.timeout)) }`
	const pause = `if w.timeout > 0 { time.Sleep(w.timeout) }`
	for _, test := range []struct {
		before, fields string
		want           stream.Use
	}{
		{``, ``, stream.Forwards},
		{`w.n += len(p)`, ``, stream.Counts},
		{`w.n += int(p[0])`, ``, stream.Needs},
		{`time.Sleep(time.Second)`, ``, stream.Controls},
		{`w.c.Write([]byte("frame"))`, ``, stream.Needs},
		{`if !w.greeted { w.greeted = true; w.c.Write([]byte("hello")) }`, ``, stream.Rarely},
		{`if w.greeted { w.c.Write([]byte(",")) }; w.greeted = true`, ``, stream.Needs},
		{deadline, `timeout: timeout`, stream.Renews},
		{deadline, `timeout: time.Minute`, stream.Renews},
		{pause, `timeout: timeout`, stream.Rarely},
		{pause, `timeout: time.Minute`, stream.Controls},
	} {
		got := destinations(t, `
			type wrap struct { c net.Conn; n int; greeted bool; timeout time.Duration }
			func (w *wrap) Write(p []byte) (int, error) { `+test.before+`; return w.c.Write(p) }
			func run(timeout time.Duration) {
				c, _ := net.Dial("tcp", "")
				io.Copy(&wrap{c: c, `+test.fields+`}, os.Stdin)
			}`)
		require.Len(t, got, 1, test.before)
		assert.Equal(t, test.want, got[0].Layer.Use, "%s with {%s}", test.before, test.fields)
		assert.Equal(t, stream.TCP, got[0].Inner.Kind)
	}
}

func TestConstructorPicksByItsArgument(t *testing.T) {
	got := destinations(t, `
		func run() { c, _ := net.Dial("tcp", ""); io.Copy(wrap(c), os.Stdin) }
		type basic struct{ io.Writer }
		type full struct{ io.Writer; io.ReaderFrom }
		func wrap(w io.Writer) io.Writer {
			if from, ok := w.(io.ReaderFrom); ok { return full{w, from} }
			return basic{w}
		}`)
	require.Len(t, got, 1)
	assert.Equal(t, "full", got[0].Name)
	assert.NotNil(t, got[0].Layer.Transfer)
}

func TestCycleOfWrappersEnds(t *testing.T) {
	var stacks []string
	for _, s := range destinations(t, `
		var out io.Writer
		func run() { io.Copy(out, os.Stdin) }
		type a struct{ io.Writer }
		type b struct{ io.Writer }
		func open() { out, _ = os.Create("") }
		func addA() { out = a{out} }
		func addB() { out = b{out} }`) {
		stack := ""
		for ; s.Inner != nil; s = s.Inner {
			stack += s.Name
		}
		if s.Kind == stream.File {
			stacks = append(stacks, stack)
		}
	}
	assert.ElementsMatch(t, []string{"", "a", "b", "ab", "ba"}, stacks)
}

func TestSecondWriter(t *testing.T) {
	for sink, want := range map[string]stream.Use{
		`new(meter)`:                   stream.Counts,
		`adapter{new(meter)}`:          stream.Counts,
		`adapter{adapter{new(meter)}}`: stream.Counts,
		`adapter{new(sum)}`:            stream.Needs,
		`adapter{os.Stderr}`:           stream.Needs,
	} {
		got := destinations(t, `
			type adapter struct{ io.Writer }
			type meter struct{ n int }
			func (m *meter) Write(p []byte) (int, error) { m.n += len(p); return len(p), nil }
			type sum struct{ n int }
			func (s *sum) Write(p []byte) (int, error) { s.n += int(p[0]); return len(p), nil }
			type tee struct{ c *net.TCPConn; sink io.Writer }
			func (t tee) Write(p []byte) (int, error) { t.sink.Write(p); return t.c.Write(p) }
			var sink io.Writer
			func init() { sink = `+sink+` }
			func run() { c, _ := net.DialTCP("tcp", nil, nil); io.Copy(tee{c, sink}, os.Stdin) }`)
		i := slices.IndexFunc(got, func(s *stream.Stream) bool { return s.Inner.Kind == stream.TCP })
		require.GreaterOrEqual(t, i, 0, sink)
		assert.Equal(t, want, got[i].Layer.Use, sink)
	}
}
