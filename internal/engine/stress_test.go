package engine_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/engine"
)

// repeat joins n copies of text, with $i as 0, 1, … and $j as one more.
func repeat(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("$i", strconv.Itoa(i), "$j", strconv.Itoa(i+1)).Replace(text) + "\n")
	}
	return b.String()
}

// TestPathologicalShapes puts a plain loss on each side of code that has far
// more paths than can be followed. That code loses nothing, or needs the bytes.
func TestPathologicalShapes(t *testing.T) {
	const head = `import ("io"; "net"; "os")
		type plain struct{ io.Reader }
		type fwd struct{ io.Reader }
		func (f fwd) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, f.Reader) }
		func open() io.Reader { f, _ := os.Open("big"); return f }
		func ACanary(c *net.TCPConn) { io.Copy(c, plain{open()}) }
	`
	const tail = "\nfunc ZCanary(c *net.TCPConn) { io.Copy(c, plain{open()}) }\n"
	const start = "func Start(c *net.TCPConn, x []bool) { r := open()\n"
	shapes := map[string]string{
		"chain": start + "f0(c, r) }\n" + repeat(300, "func f$i(w io.Writer, r io.Reader) { f$j(w, r) }") +
			"func f300(w io.Writer, r io.Reader) { io.Copy(w, r) }",
		"doubling": start + "f0(c, r) }\n" + repeat(60, "func f$i(w io.Writer, r io.Reader) { f$j(w, r); f$j(w, fwd{r}) }") +
			"func f60(w io.Writer, r io.Reader) { io.Copy(w, r) }",
		"branches": start + repeat(100, "if x[$i] { r = fwd{r} }") + "io.Copy(c, r) }",
		"parity":   start + "odd := false\n" + repeat(100, "if x[$i] != x[99-$i] { odd = !odd }") + "if odd { r = fwd{r} }; io.Copy(c, r) }",
		"loops":    start + repeat(20, "for range x { r = fwd{r}") + repeat(20, "}") + "io.Copy(c, r) }",
		"closures": start + repeat(40, "func() { r = fwd{r}; defer func() { io.Copy(c, r) }()") + repeat(40, "}()") + "}",
		"recursion": start + `a(c, r, len(x)) }
			func a(w io.Writer, r io.Reader, n int) { if n > 0 { b(w, fwd{r}, n-1); a(w, r, n-2) }; io.Copy(w, r) }
			func b(w io.Writer, r io.Reader, n int) { a(w, fwd{r}, n); b(w, r, n/2) }`,
		"sites": start + repeat(1000, "if x[$i] { r = fwd{r} }; io.Copy(c, r)") + "}",
		"ring": start + "io.Copy(c, w0(r, len(x))) }\nfunc w300(r io.Reader, n int) io.Reader { return w0(r, n) }\n" +
			repeat(300, "type t$i struct{ fwd }\nfunc w$i(r io.Reader, n int) io.Reader { if n == 0 { return r }; return t$i{fwd{w$j(t$i{fwd{r}}, n-1)}} }"),
		"cycle": start + "a := &fwd{r}; b := &fwd{a}; if x[0] { a.Reader = b }; io.Copy(c, b) }",
		"types": start + "switch len(x) {\n" + repeat(200, "case $i: r = t$i{fwd{r}}") + "}; io.Copy(c, r) }\n" +
			repeat(200, "type t$i struct{ fwd }"),
		"tree": start + `n := &node{r: r}; for range x { n = &node{n, n, fwd{n.r}} }; n.send(c) }
			type node struct{ left, right *node; r io.Reader }
			func (n *node) send(w io.Writer) { if n != nil { n.left.send(w); io.Copy(w, n.r); n.right.send(w) } }`,
		"structs": start + "var a, b s0; b = a; b" + strings.Repeat(".l", 12) + ".r = r; io.Copy(c, b" + strings.Repeat(".l", 12) + ".r) }\n" +
			repeat(12, "type s$i struct{ l, m s$j }") + "type s12 struct{ r io.Reader }",
	}
	archive := "-- go.mod --\nmodule stress\ngo 1.22\n"
	var want []string
	for name, code := range shapes {
		archive += fmt.Sprintf("-- %s/p.go --\npackage p\n%s%s%s", name, head, code, tail)
		want = append(want, "stress/"+name+" ACanary hidden", "stress/"+name+" ZCanary hidden")
	}
	// Each of these imports the next two, so the last is reached in thousands of ways.
	const depth = 20
	for i := range depth {
		archive += fmt.Sprintf("-- d%d/p.go --\npackage p\nimport (\"io\"; a \"stress/d%d\"; b \"stress/d%d\")\n", i, i+1, min(i+2, depth)) +
			"func F(w io.Writer, r io.Reader) { a.F(w, r); b.F(w, r) }\n"
	}
	archive += fmt.Sprintf("-- d%d/p.go --\npackage p\nimport \"io\"\nfunc F(w io.Writer, r io.Reader) { io.Copy(w, r) }\n", depth) +
		"-- diamonds/p.go --\npackage p\nimport d \"stress/d0\"\n" + head + start + "d.F(c, r) }" + tail
	want = append(want, "stress/diamonds ACanary hidden", "stress/diamonds ZCanary hidden")

	pkgs := load(t, extract(t, archive), nil, "./...")
	found := analyze(t, engine.New(engine.Options{Checks: "all"}), pkgs)
	slices.Sort(want)
	assert.Equal(t, want, each(found, func(f finding) string { return f.pkg + " " + f.fn + " " + f.Category }))
	assertSmallFacts(t, pkgs, 12) // this source is far denser than any that people write
}

// TestCostlyCodeStarvesNothing puts a loss after code that takes more steps than there are.
func TestCostlyCodeStarvesNothing(t *testing.T) {
	const head = `package p
		import ("io"; "net"; "os")
		type plain struct{ io.Reader }
		func open() io.Reader { f, _ := os.Open("big"); return f }
	`
	costly := repeat(30, "func F$i(w io.Writer, r io.Reader) { F$j(w, r); F$j(w, r) }") + "func F30(w io.Writer, r io.Reader) { io.Copy(w, r) }\n"
	// More steps than an entry point gets once the package has used its own.
	long := repeat(600, "r = same(r)")
	const same = "func same(r io.Reader) io.Reader { return r }\n"
	archive := `
-- go.mod --
module m
go 1.22
require example.com/sdk v1.0.0
replace example.com/sdk => ./sdk
-- sdk/.git --
-- sdk/go.mod --
module example.com/sdk
-- sdk/sdk.go --
package sdk
import "io"
` + costly + `
-- sdk_call/p.go --
` + strings.Replace(head, `"os"`, `"os"; "example.com/sdk"`, 1) + `
func Start(c *net.TCPConn) { sdk.F0(io.Discard, open()); io.Copy(c, plain{open()}) }
-- tree/p.go --
` + head + `
type dir struct{ r io.Reader }
func (d *dir) walk(n int) *dir { if n > 0 { ` + repeat(6, "(&dir{d.r}).walk(n-1)") + ` }; return d }
func Start(c *net.TCPConn, n int) { new(dir).walk(n); io.Copy(c, plain{open()}) }
-- nearest_first/p.go --
` + head + same + costly + `
func Start(c *net.TCPConn) { r := open(); ` + long + ` io.Copy(c, plain{r}) }
-- reserve/p.go --
` + head + same + costly + `
func Start(c *net.TCPConn) io.Reader { var r io.Reader = c; ` + repeat(50, "r = same(r)") + ` return plain{r} }
`
	found := analyze(t, engine.New(engine.Options{Checks: "all"}), load(t, extract(t, archive), nil, "./..."))
	assert.Equal(t, []string{"m/nearest_first hidden", "m/reserve possible", "m/sdk_call hidden", "m/tree hidden"},
		each(found, func(f finding) string { return f.pkg + " " + f.Category }))
}

// TestLargeHandler has a handler in which many tests decide whether a length is set, and then a loss.
func TestLargeHandler(t *testing.T) {
	archive := `-- go.mod --
module m
go 1.26
-- p.go --
package p
import ("io"; "net/http"; "os"; "time")
type plain struct{ io.ReadSeeker }
func Serve(w http.ResponseWriter, r *http.Request) {
	f, _ := os.Open("big")
	` + repeat(40, `a$i := r.FormValue("a$i") == ""; if a$i { w.Header().Set("A", "$i") }`) +
		repeat(40, `if a$i && r.FormValue("b$i") == "" { w.Header().Set("Content-Length", "$i") }`) + `
	http.ServeContent(w, r, "big", time.Time{}, plain{f})
}
`
	assert.Equal(t, []string{"Serve hidden"}, brief(analyze(t, engine.Analyzer, load(t, extract(t, archive), nil, "./..."))))
}

// TestTableOfVariants has a dependency that keeps each method of a ResponseWriter, by a type for each set of them.
func TestTableOfVariants(t *testing.T) {
	const variants = 40
	archive := `-- go.mod --
module m
go 1.26
require example.com/snoop v1.0.0
replace example.com/snoop => ./snoop
-- p.go --
package p
import ("net/http"; "example.com/snoop")
func Serve(w http.ResponseWriter, r *http.Request) { http.ServeFile(snoop.Wrap(w), r, "big") }
-- snoop/.git --
-- snoop/go.mod --
module example.com/snoop
go 1.26
-- snoop/snoop.go --
package snoop
import ("io"; "net/http")
type base struct{ http.ResponseWriter }
func (b base) Write(p []byte) (int, error) { return b.ResponseWriter.Write(p) }
type full struct{ base }
func (f full) ReadFrom(r io.Reader) (int64, error) { return f.ResponseWriter.(io.ReaderFrom).ReadFrom(r) }
` + repeat(variants, "type v$i struct{ base }") + `
func Wrap(w http.ResponseWriter) http.ResponseWriter {
	mask := 0
	` + repeat(6, "if _, ok := w.(interface{ M$i() }); ok { mask |= 1 << $i }") + `
	if _, ok := w.(io.ReaderFrom); ok { mask |= 1 << 6 }
	switch mask {
	` + repeat(variants, "case $i: return v$i{base{w}}") + `}
	return full{base{w}}
}
`
	assert.Empty(t, brief(analyze(t, engine.Analyzer, load(t, extract(t, archive), nil, "./..."))))
}
