package analyzer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/analyzer"
)

// TestBoundsAreNamed runs into each bound, and demands that the copy's explanation says which.
func TestBoundsAreNamed(t *testing.T) {
	const head = `package p
		import ("io"; "net"; "os"; "example.com/sdk")
		var _ = sdk.F0
		type fwd struct{ io.Reader }
		func (f fwd) WriteTo(w io.Writer) (int64, error) { return io.Copy(w, f.Reader) }
		func open() io.Reader { f, _ := os.Open("big"); return f }
		func same(r io.Reader) io.Reader { return r }
		func Start(c *net.TCPConn, x []int) { r := open()
	`
	const end = "\nio.Copy(c, r) }\n"
	doubling := repeat(30, "func F$i(r io.Reader) io.Reader { return F$j(F$j(r)) }") + "func F30(r io.Reader) io.Reader { return r }\n"
	programs := map[string]string{
		"more than 32 different things": "switch x[0] {\n" + repeat(40, "case $i: r = fwd{r}") + "}" + end,
		"more than 64 elements":         "all := []io.Reader{\n" + repeat(70, "r,") + "}; r = all[x[0]]" + end,
		"more than 64 calls deep": "f0(c, r) }\n" + repeat(70, "func f$i(w io.Writer, r io.Reader) { f$j(w, r) }") +
			"func f70(c io.Writer, r io.Reader) {" + end,
		"recurses more than 3 times": "r = f(r, x[0])" + end + "func f(r io.Reader, n int) io.Reader { if n > 0 { return f(r, n-1) }; return r }",
		"more than 12 wrappers":      repeat(13, "r = fwd{r}") + end,
		"more than 6 type assertions": "r = picky{r}" + end + "type picky struct{ io.Reader }\n" +
			"func (p picky) WriteTo(w io.Writer) (int64, error) {\n" +
			repeat(7, "if _, ok := w.(t$i); ok { return io.Copy(w, p.Reader) }") + "return 0, nil }\n" + repeat(7, "type t$i struct{ io.Writer }"),
		"than one lookup visits":   "r = shared" + end + "var shared io.Reader\nfunc set(r io.Reader) { shared = r }\n" + repeat(40, "func E$i() { set(open()) }"),
		"more than 6 other fields": "r = v0" + end + "var v9 = open()\n" + repeat(9, "var v$i io.Reader\nfunc Z$i() { v$i, _ = v$j.(io.ReadCloser) }"),
		"than its entry point has": "r = F0(r)" + end + doubling,
		"than one call has": "r = f(r, x)" + end + "func f(r io.Reader, x []int) io.Reader { odd := false\n" +
			repeat(300, "if x[$i] > 0 { odd = !odd; r = same(r) }") + "if odd { return nil }; return r }",
		"3000 steps in another module": "r = sdk.F0(r)" + end + doubling,
		"after more than 300 steps": "r = f(x[0])" + end + "func f(n int) io.Reader { r := open()\n" + repeat(100, "r = same(r)") +
			"if n > 0 { return f(n-1) }; return r }",
	}
	archive := "-- go.mod --\nmodule m\ngo 1.22\nrequire example.com/sdk v1.0.0\nreplace example.com/sdk => ./sdk\n" +
		"-- sdk/go.mod --\nmodule example.com/sdk\n-- sdk/sdk.go --\npackage sdk\nimport \"io\"\n" + doubling
	for bound, code := range programs {
		archive += fmt.Sprintf("-- %s/p.go --\n%s%s\n", strings.ReplaceAll(bound, " ", "_"), head, code)
	}
	roots := run(t, analyzer.Analyzer, load(t, extract(t, archive), nil, "./...")).Roots
	require.Len(t, roots, len(programs))
	for _, root := range roots {
		bound := strings.ReplaceAll(strings.TrimPrefix(root.Package.PkgPath, "m/"), "_", " ")
		assert.Regexp(t, bound+"[^:]*, which is zcvet's bound", fmt.Sprint(root.Result.(*analyzer.Result).Copies))
	}
}
