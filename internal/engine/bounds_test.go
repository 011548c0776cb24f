package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis/checker"

	"github.com/zcvet/zcvet/internal/engine"
)

const boundsHead = `package p
	import ("errors"; "io"; "maps"; "net"; "os"; "reflect"; "slices"; "sync"; "sync/atomic")
	var _ = []any{errors.New, maps.Copy[map[int]int, map[int]int], reflect.ValueOf, slices.Reverse[[]int], new(sync.Map), new(atomic.Value)}
	type plain struct{ io.Reader }
	type fwd struct{ io.Reader }
	func (f fwd) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, f.Reader) }
	func open() io.Reader { f, _ := os.Open("big"); return f }
	func same(r io.Reader) io.Reader { return r }
`

// programsOf returns a module with a package for each program, which goes on from "r := open()".
func programsOf(t *testing.T, programs map[string]string) string {
	archive := "-- go.mod --\nmodule m\ngo 1.23\n"
	for name, code := range programs {
		archive += fmt.Sprintf("-- %s/p.go --\n%sfunc Start(c *net.TCPConn, x []int) { r := open()\n%s\n", strings.ReplaceAll(name, " ", "_"), boundsHead, code)
	}
	return extract(t, archive)
}

// TestBoundsLoseNoWrapper takes a wrapper past each bound of a run. The graph must still bring it to the copy.
func TestBoundsLoseNoWrapper(t *testing.T) {
	const wrap, end = "r = plain{r}\n", "\n//zcvet:require\nio.Copy(c, r) }\n"
	programs := map[string]string{
		"options":   "switch x[0] {\ncase -1: " + wrap + repeat(40, "case $i: r = fwd{r}") + "}" + end,
		"elements":  "all := []io.Reader{plain{r},\n" + repeat(70, "r,") + "}; r = all[x[0]]" + end,
		"addresses": "all := []*holder{{plain{r}},\n" + repeat(9, "{r},") + "}; r = all[x[0]].r" + end + "type holder struct{ r io.Reader }",
		"rounds":    "for i := range 100 { if i == 99 { " + wrap + "} }" + end,
		"depth": wrap + "f0(c, r) }\n" + repeat(200, "func f$i(c io.Writer, r io.Reader) { f$j(c, r) }") +
			"func f200(c io.Writer, r io.Reader) {" + end,
		"recursion": "r = f(r, 9)" + end + "func f(r io.Reader, n int) io.Reader { if n > 0 { return f(r, n-1) }; return plain{r} }",
		"steps": wrap + "r = f0(r)" + end + repeat(30, "func f$i(r io.Reader) io.Reader { return f$j(f$j(r)) }") +
			"func f30(r io.Reader) io.Reader { return r }",
		"targets": wrap + "all[x[0]](c, r) }\nvar all = []func(io.Writer, io.Reader){send,\n" + repeat(40, "func(io.Writer, io.Reader) {},") +
			"}\nfunc send(c io.Writer, r io.Reader) {" + end,
		"wrappers": "r = all[x[0]](r)" + end + repeat(200, "type t$i fwd\nfunc (t t$i) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, t.Reader) }") +
			"var all = []func(io.Reader) io.Reader{\n" + repeat(200, "func(r io.Reader) io.Reader { return t$i{r} },") +
			"func(r io.Reader) io.Reader { return plain{r} }}",
		"goroutine": "h, ready := &holder{r}, make(chan bool)\ngo func() { <-ready; r := h.r" + end[:len(end)-1] +
			"()\nh.r = plain{r}; close(ready) }\ntype holder struct{ r io.Reader }",
	}
	checks := map[string][]string{}
	for _, f := range analyze(t, engine.Analyzer, load(t, programsOf(t, programs), nil, "./...")) {
		checks[f.pkg] = append(checks[f.pkg], f.Category)
	}
	for name := range programs {
		assert.Subset(t, checks["m/"+name], []string{"hidden", "require"}, name)
	}
}

// TestNoFalseKernel brings a wrapper by ways that a run does not follow step by step.
func TestNoFalseKernel(t *testing.T) {
	const helpers = `
		type stray struct{ io.Reader }
		type holder struct{ r io.Reader; n int; a, b, c bool }
		func (h *holder) Error() string { h.r = stray{h.r}; return "" }
		func (h *holder) Close() error { h.r = stray{h.r}; return nil }
		func start(all ...io.Closer) { for _, s := range all { s.Close() } }
		type failure struct{ r io.Reader }
		func (failure) Error() string { return "" }
		func fail(r io.Reader) error { return failure{stray{r}} }
		func wrapAll(all []io.Reader) { out := all[:0]; for _, r := range all { out = append(out, stray{r}) } }
		var shared io.Reader
		var steps = map[string]func(){"wrap": wrapShared}
		func wrapShared() { shared = stray{shared} }
		func step() { steps["wrap"]() }
		var hooks []func()
		func on(hook func()) { hooks = append(hooks, hook) }
		func fire() { for _, hook := range hooks { hook() } }`
	longShift := func(over string) string {
		return repeat(30, "r$j := r") + "r0 := r; for range " + over + " {\n" + repeat(30, "r$i = r$j") + "r30 = plain{r} }; r = r0"
	}
	programs := map[string]string{
		"counter": "for i := 0; i < len(x); i++ { if i > 2 { r = plain{r} } }",
		"index":   "for i := range x { if i == 5 { r = plain{r} } }",
		"flag":    "first := true; for range x { if !first { r = plain{r} }; first = false }",
		"goto":    "if len(x) > 0 { goto end }; again: if len(x) > 0 { r = plain{r} }; end: if len(os.Args) > 1 { goto again }",
		"skipped": "skip := true; if skip { goto end }; again: r = plain{r}; end: if len(os.Args) > 1 { goto again }",
		"idle":    "if len(x) > 0 { r = plain{r}; goto mid }; top: if len(os.Args) > 1 { goto out }; mid: println(); goto top; out:",
		"nested":  "for range x { if len(x) > 1 { r = plain{r}; goto end }; again: println(); end: if len(os.Args) > 1 { goto again } }",
		"reverse": "all := []io.Reader{r, plain{r}}; slices.Reverse(all); r = all[0]",
		"maps":    "all := map[int]io.Reader{1: r}; maps.Copy(all, map[int]io.Reader{1: plain{r}}); r = all[1]",
		"swap":    "var all sync.Map; all.Store(1, r); all.Swap(1, plain{r}); v, _ := all.Load(1); r = v.(io.Reader)",
		"atomic":  "var p atomic.Pointer[io.Reader]; w := io.Reader(plain{r}); p.Store(&r); p.CompareAndSwap(&r, &w); r = *p.Load()",
		"reflect": "reflect.ValueOf(&r).Elem().Set(reflect.ValueOf(plain{r}))",
		"as":      "var h *struct{ error; r io.Reader }; if errors.As(os.ErrExist, &h) { r = h.r }",
		"method":  "h := &holder{r: r}; _ = errors.Join(h).Error(); r = h.r",
		"error":   "h := failure{r}; errors.As(fail(r), &h); r = h.r",

		"append in place": "all := []io.Reader{r}; _ = append(all[:0], plain{r}); r = all[0]",
		"append twice":    "base := make([]io.Reader, 0, 2); a := append(base, r); _ = append(base, plain{r}); r = a[0]",
		"filter":          "all := []io.Reader{r}; wrapAll(all); r = all[0]",
		"tail":            "all := []io.Reader{r, r}; all[1:][0] = plain{r}; r = all[1]",
		"whole":           "all := []io.Reader{r, r}; tail := all[1:]; all[1] = plain{r}; r = tail[0]",
		"array":           "all := []io.Reader{r}; (*[1]io.Reader)(all)[0] = plain{r}; r = all[0]",
		"delete":          "all := map[int]io.Reader{1: r}; delete(all, 1); if all[1] == nil { r = plain{r} }",
		"clear":           "all := []io.Reader{r}; clear(all); if all[0] == nil { r = plain{r} }",

		"counter in a struct": "h := &holder{}; for range x { if h.n > 3 { r = plain{r} }; h.n++ }",
		"captured counter":    "n := 0; add := func() { n++ }; for range x { add() }; if n == 7 { r = plain{r} }",
		"flags in a struct":   "h := &holder{}; for range x { h.c = h.b; h.b = h.a; h.a = true }; if h.c { r = plain{r} }",

		"shift":             "a, b := r, r; for range x { r, a, b = a, b, plain{b} }",
		"shift in a struct": "h, i := &holder{r: r}, &holder{r: r}; for range x { r, h.r, i.r = h.r, i.r, plain{r} }",
		"shift of pointers": "h, i, j := &holder{r: r}, &holder{r: r}, &holder{r: r}; for range x { h, i, j = i, j, &holder{r: plain{r}} }; r = h.r",
		"iterator":          "a := r; for range slices.Chunk(x, 2) { r, a = a, plain{a} }",
		"iterator counts":   "n := 0; for range slices.Chunk(x, 2) { if n > 2 { r = plain{r} }; n++ }",
		"long shift":        longShift("x"),
		"long iterator":     longShift("slices.Chunk(x, 2)"),
		"empty iterator":    "f := r; r = plain{f}; for range slices.Chunk(x, 2) { r = f }",
		"once":              "var once sync.Once; f := r; once.Do(func() {}); r = plain{f}; once.Do(func() { r = f })",

		"pointer":            "p := &r; func() { *p = plain{r} }()",
		"pointer in a field": "h := &struct{ p *io.Reader }{&r}; *h.p = plain{r}",
		"pointer as any":     "var p any = &r; *p.(*io.Reader) = plain{r}",
		"pointer to a slice": "all := []io.Reader{r}; p := &all; func() { (*p)[0] = plain{r} }(); r = all[0]",

		"interface": "h := &holder{r: r}; start(h); r = h.r",
		"closer":    "h := &holder{r: r}; io.Closer(h).Close(); r = h.r",
		"table":     "shared = r; step(); r = shared",
		"callback":  "f := r; on(func() { r = plain{f} }); r = f; fire()",
		"late flag": "var b bool; on(func() { b = true }); b = false; fire(); if b { r = plain{r} }",
		"goroutine": "f, turn := r, make(chan int); go func() { <-turn; r = plain{f}; turn <- 1 }(); r = f; turn <- 1; <-turn",
	}
	// Each again, with so many other values beside it that the graph must answer.
	for name, code := range maps.Clone(programs) {
		programs[name+" in a crowd"] = code + "\nr = []io.Reader{r, " + strings.Repeat("r, ", 70) + "}[x[0]]"
	}
	delete(programs, "as in a crowd") // the graph knows that no code makes its struct
	want := slices.Collect(maps.Keys(programs))
	// The same code keeps its verdict where it brings no wrapper.
	programs["plain"] = ""
	programs["crowd"] = "r = []io.Reader{r, " + strings.Repeat("r, ", 70) + "}[x[0]]"
	programs["longer slice"] = "all := append([]io.Reader{}, r); all = append(all, plain{r}); r = all[0]"
	programs["full slice"] = "base := []io.Reader{r}; a := append(base, r); _ = append(base, plain{r}); r = a[1]"
	programs["other flag"] = "h := &holder{}; for range x { h.a = true }; if h.b { r = plain{r} }"
	programs["bare shift"] = "a, b := r, r; for range x { r, a, b = a, b, open() }"
	programs["after an iterator"] = "f := r; for range slices.Chunk(x, 2) { r = plain{f} }; r = f"
	programs["after a search"] = "f := r; _ = slices.IndexFunc(x, func(int) bool { r = plain{f}; return false }); r = f"
	programs["first once"] = "var once sync.Once; f := r; r = plain{f}; once.Do(func() { r = f })"
	programs["only once"] = "var once sync.Once; a := r; once.Do(func() { r, a = a, plain{a} })"
	programs["overwritten"] = "f := r; func() { r = plain{f} }(); r = f"
	for name, code := range programs {
		programs[name] = code + "\n//zcvet:require\nio.Copy(c, r) }\n" + helpers
	}
	failed := map[string]bool{}
	for _, f := range analyze(t, engine.New(engine.Options{Checks: "require"}), load(t, programsOf(t, programs), nil, "./...")) {
		failed[strings.ReplaceAll(strings.TrimPrefix(f.pkg, "m/"), "_", " ")] = true
	}
	assert.ElementsMatch(t, want, slices.Collect(maps.Keys(failed)))
}

// TestDoubts demands that an unknown verdict says which kind it is, and names any bound.
func TestDoubts(t *testing.T) {
	const end = "\nio.Copy(c, r) }\n"
	programs := map[string]string{
		"more than 12 wrappers": repeat(13, "r = fwd{r}") + end,
		"more than 6 type assertions": "r = picky{r}" + end + "type picky struct{ io.Reader }\n" +
			"func (p picky) WriteTo(w io.Writer) (int64, error) {\n" +
			repeat(7, "if _, ok := w.(t$i); ok { return io.Copy(w, p.Reader) }") + "return 0, nil }\n" + repeat(7, "type t$i struct{ io.Writer }"),
		"more than 80000 steps": repeat(500, "if x[$i] > 0 { r = fwd{r} }; io.Copy(c, r)") + end,
		"mixed":                 "if x[0] > 0 { r = plain{r} }" + end,
		"out of sight":          "r, _ = net.Pipe()" + end,
	}
	seen := map[string]bool{}
	for _, root := range run(t, engine.Analyzer, load(t, programsOf(t, programs), nil, "./...")).Roots {
		name := strings.ReplaceAll(strings.TrimPrefix(root.Package.PkgPath, "m/"), "_", " ")
		copies := root.Result.(*engine.Result).Copies
		slices.Reverse(copies)
		i := slices.IndexFunc(copies, func(c engine.Copy) bool { return enclosing(root.Package, c.Pos) == "Start" })
		require.GreaterOrEqual(t, i, 0, name)
		assert.Equal(t, engine.Unknown, copies[i].Verdict, name)
		if seen[name] = true; strings.HasPrefix(name, "more") {
			assert.Equal(t, engine.CutShort, copies[i].Doubt, name)
			assert.Regexp(t, name+"[^:]*, which is zcvet's bound", fmt.Sprint(copies[i]))
		} else {
			assert.Equal(t, engine.Doubt(name), copies[i].Doubt)
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(programs)), slices.Collect(maps.Keys(seen)))
}

// TestTypeSwitchHoldsPastBounds has a helper that lets several types through, at the end of a long
// path. The graph supplies the value, and the wrapper among its labels must still take the other branch.
func TestTypeSwitchHoldsPastBounds(t *testing.T) {
	program := "all := []io.Reader{plain{r}, c, new(net.UnixConn), peeked{r},\n" + repeat(70, "r,") + "}\n" +
		repeat(9, "if x[$i] > 0 { println() } else { return }") + `send(c, all[x[0]]) }
		type peeked struct{ io.Reader }
		func isBare(r io.Reader) bool {
			switch r := r.(type) {
			case *net.TCPConn, *net.UnixConn, *os.File:
				return true
			case peeked:
				return isBare(r.Reader)
			}
			return false
		}
		func send(c *net.TCPConn, r io.Reader) {
			if isBare(r) {
				bare(c, r)
			} else {
				other(c, r)
			}
		}
		func bare(c io.Writer, r io.Reader) { io.Copy(c, r) }
		func other(c io.Writer, r io.Reader) { io.Copy(c, r) }`
	root := run(t, engine.Analyzer, load(t, programsOf(t, map[string]string{"p": program}), nil, "./...")).Roots[0]
	var reached []string
	for _, c := range root.Result.(*engine.Result).Copies {
		if slices.ContainsFunc(c.Cases, func(one engine.Case) bool { return strings.HasSuffix(one.Source[0].Type, "plain") }) {
			reached = append(reached, enclosing(root.Package, c.Pos))
		}
	}
	assert.Equal(t, []string{"other"}, reached)
}

// TestWideCopy has a command that joins a hundred users of one copy, and handles no stream itself.
func TestWideCopy(t *testing.T) {
	const users = 100
	archive := `-- go.mod --
		module m
		go 1.22
-- sink/sink.go --
		package sink
		import "io"
		func Send(w io.Writer, r io.Reader) { io.Copy(w, r) }
-- main.go --
		package main
		import (` + repeat(users, `"m/p$i"`) + ")\nfunc main() {" + repeat(users, "p$i.Run()") + "}\n"
	for i := range users {
		source := "f"
		if i == 0 {
			source = "struct{ io.Reader }{f}"
		}
		archive += fmt.Sprintf(`-- p%d/p.go --
			package p%[1]d
			import ("io"; "net"; "os"; "m/sink")
			func Run() { f, _ := os.Open("big"); c, _ := net.Dial("tcp", ":1"); sink.Send(io.Writer(c), %s) }`+"\n", i, source)
	}
	roots := run(t, engine.Analyzer, load(t, extract(t, archive), nil, "./...")).Roots
	assert.Equal(t, []string{"m/p0 hidden"}, each(findingsOf(t, roots), func(f finding) string { return f.pkg + " " + f.Category }))
	main := roots[slices.IndexFunc(roots, func(a *checker.Action) bool { return a.Package.Name == "main" })]
	copies := main.Result.(*engine.Result).Copies
	require.Len(t, copies, 1)
	assert.Equal(t, engine.CutShort, copies[0].Doubt)
	assert.Contains(t, fmt.Sprint(copies[0]), "more than 96 packages")
}
