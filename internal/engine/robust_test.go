package engine_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/observe/observetest"
)

// expand fills in the text that these small modules share. $head is one line,
// and opens a file of package p.
var expand = strings.NewReplacer(
	"$mod", "-- go.mod --\nmodule m\ngo 1.23",
	"$head", `package p; import ("io"; "os"); $decls`,
	"$open", `dst, _ := os.Create("out"); src, _ := os.Open("in")`,
).Replace

func module(t *testing.T, archive string) string {
	return extract(t, strings.ReplaceAll(expand(archive), "$decls", "type plain struct{ io.Reader }"))
}

// places returns "FILE:LINE CATEGORY SOURCE" for each finding.
func places(t *testing.T, pkgs []*packages.Package) []string {
	return each(analyze(t, engine.Analyzer, pkgs), func(f finding) string {
		return fmt.Sprintf("%s:%d %s %s", filepath.Base(f.at.Filename), f.at.Line, f.Category, f.text)
	})
}

// TestUnusualSource has one package for each case, so that all load at once.
func TestUnusualSource(t *testing.T) {
	const directives = `$head
func F() {
	$open
	io.Copy(dst, plain{src}) //zcvet:ignore small files` + "  " + `
	//zcvet:ignore small files //nolint:errcheck
	io.Copy(dst, plain{src})
	io.Copy(dst, plain{src}) //zcvet:ignore` + " \t" + `
}
func G() {
	$open
	//zcvet:require` + " " + `
	io.Copy(dst, src)
	//zcvet:require
	io.Copy(io.Discard, src)
}
`
	tests := map[string]struct {
		files map[string]string
		want  []string
	}{
		"crlf": {
			map[string]string{"p.go": strings.ReplaceAll(directives, "\n", "\r\n")},
			[]string{"p.go:7 hidden plain{src}", "p.go:7 directive //zcvet:ignore \t", "p.go:14 require io.Copy(io.Discard, src)"},
		},
		"bom": {
			map[string]string{"p.go": "\ufeff$head; func F() { $open; io.Copy(dst, plain{src}) }"},
			[]string{"p.go:1 hidden plain{src}"},
		},
		"unicode": {
			map[string]string{"données.go": `$head
				type 計数 struct{ r io.Reader; число int }
				func (ç *計数) Read(p []byte) (int, error) { n, err := ç.r.Read(p); ç.число += n; return n, err }
				func Ünï() { $open; _ = "🙂"; io.Copy(dst, &計数{r: src}) }`},
			[]string{"données.go:4 hidden &計数{r: src}"},
		},
		"line": {
			map[string]string{"p.go": `$head
//line grammar.y:9000
				func F() { $open; io.Copy(dst, plain{src}) }
				//zcvet:ignore small files
//line other.y:1
				func G() { $open; io.Copy(dst, plain{src}) }
				func H() { $open; io.Copy(dst, /*line inline.y:7:1*/plain{src}) }`},
			[]string{"grammar.y:9000 hidden plain{src}", "inline.y:7 hidden plain{src}"},
		},
		"assembly": {
			map[string]string{"p.s": "", "p.go": `$head
				func opaque(r io.Reader) io.Reader
				func F() { $open; io.Copy(dst, plain{src}) }
				func G() { $open; io.Copy(dst, opaque(plain{src})) }`},
			[]string{"p.go:3 hidden plain{src}"},
		},
		"generics": {
			map[string]string{"p.go": `$head
				type box[R io.Reader] struct{ r R }
				func (b box[R]) Read(p []byte) (int, error) { return b.r.Read(p) }
				func same[T any](v T) T { return v }
				func send[W io.Writer, R interface{ *os.File | box[*os.File]; io.Reader }](w W, r R) { io.Copy(w, r) }
				func F() { $open; send(dst, same(box[*os.File]{src})) }
				func G() { $open; send(dst, same(src)) }`},
			[]string{"p.go:6 hidden box[*os.File]{src}"},
		},
		"rangefunc": {
			map[string]string{"p.go": `$head
				func parts(f *os.File) func(func(int, io.Reader) bool) {
					return func(yield func(int, io.Reader) bool) { _ = yield(0, f) && yield(1, plain{f}) }
				}
				func F() error {
					$open
					for _, r := range parts(src) { defer src.Close(); if _, err := io.Copy(dst, r); err != nil { return err } }
					return nil
				}`},
			[]string{"p.go:3 hidden plain{f}"},
		},
	}
	archive := "$mod\n"
	for name, test := range tests {
		for file, text := range test.files {
			archive += "-- " + name + "/" + file + " --\n" + text + "\n"
		}
	}
	pkgs := load(t, module(t, archive), nil, "./...")
	require.Len(t, pkgs, len(tests))
	for _, pkg := range pkgs {
		name := strings.TrimPrefix(pkg.PkgPath, "m/")
		t.Run(name, func(t *testing.T) { assert.Equal(t, tests[name].want, places(t, []*packages.Package{pkg})) })
	}
}

func TestUnusualBuilds(t *testing.T) {
	const (
		loss    = "$head\nfunc F() { $open; io.Copy(dst, plain{src}) }\n"
		library = "$head\nvar _ os.File\nfunc Wrap(r io.Reader) io.Reader { return plain{r} }\n"
		user    = "package p; import (\"io\"; \"os\"; lib \"example.com/lib\")\nfunc F() { $open; io.Copy(dst, lib.Wrap(src)) }\n"
		// The flags' values differ by system: Linux's O_APPEND is O_TRUNC on darwin, and O_EXCL is 0x400 on windows.
		flags = `$mod
-- p.go --
$head
func to(flag int) *os.File { f, _ := os.OpenFile("out", flag|os.O_WRONLY, 0o644); return f }
func Appends() { src, _ := os.Open("in"); io.Copy(to(os.O_APPEND), plain{src}) }
func Replaces() { src, _ := os.Open("in"); io.Copy(to(os.O_CREATE|os.O_TRUNC|os.O_EXCL|os.O_SYNC), plain{src}) }
`
		// Before Go 1.22 the closure sees the variable's last value, which is the wrapper.
		loopVariable = `-- p.go --
$head
func F() {
	$open
	var send func()
	for r := io.Reader(src); send == nil; r = io.Reader(plain{src}) {
		send = func() { io.Copy(dst, r) }
	}
	send()
}
`
	)
	for name, test := range map[string]struct {
		archive, pattern string
		env              []string
		want             string
	}{
		"linux":   {flags, ".", []string{"GOOS=linux", "GOARCH=arm64"}, "p.go:4 hidden plain{src}"},
		"darwin":  {flags, ".", []string{"GOOS=darwin", "GOARCH=arm64"}, "p.go:4 hidden plain{src}"},
		"windows": {flags, ".", []string{"GOOS=windows", "GOARCH=amd64"}, "p.go:4 hidden plain{src}"},
		"tags": {
			"$mod\n-- on.go --\n//go:build fast\n\n" + loss + "-- off.go --\n//go:build !fast\n\n" + loss,
			".", []string{"GOFLAGS=-tags=fast"}, "on.go:4 hidden plain{src}",
		},
		"old go.mod":            {"-- go.mod --\nmodule m\ngo 1.16\n" + loopVariable, ".", nil, "p.go:5 hidden plain{src}"},
		"new go.mod":            {"$mod\n" + loopVariable + "func G() { $open; io.Copy(dst, plain{src}) }\n", ".", nil, "p.go:10 hidden plain{src}"},
		"named file":            {"-- p.go --\n" + loss, "p.go", nil, "p.go:2 hidden plain{src}"},
		"module named like std": {"-- go.mod --\nmodule image/tool\n-- p.go --\n" + loss, ".", nil, "p.go:2 hidden plain{src}"},
		"vendor": {
			"$mod\nrequire example.com/lib v1.0.0\n-- p.go --\n" + user + "-- vendor/example.com/lib/lib.go --\n" + library +
				"-- vendor/modules.txt --\n# example.com/lib v1.0.0\n## explicit; go 1.22\nexample.com/lib\n",
			".", []string{"GOPROXY=off"}, "p.go:2 hidden lib.Wrap(src)",
		},
		"go.work": {
			"$mod\n-- p.go --\n" + user + "-- go.work --\ngo 1.23\nuse .\nuse ./lib\n" +
				"-- lib/go.mod --\nmodule example.com/lib\n-- lib/lib.go --\n" + library,
			".", []string{"GOWORK=", "GOPROXY=off"}, "lib.go:3 hidden plain{r}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, []string{test.want}, places(t, load(t, module(t, test.archive), test.env, test.pattern)))
		})
	}
}

func TestCgo(t *testing.T) {
	compiler, err := exec.CommandContext(t.Context(), "go", "env", "CC").Output()
	require.NoError(t, err)
	observetest.NeedProgram(t, strings.Fields(string(compiler))[0])
	dir := module(t, `$mod
-- p.go --
package p

// static int one(void) { return 1; }
import "C"
import ("io"; "os")

$decls

func F() { $open; if C.one() == 1 { io.Copy(dst, plain{src}) } }
func G() { $open; C.one(); io.Copy(dst, plain{src}) } //zcvet:ignore small files
`)
	pkgs, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: dir,
		Env: append(os.Environ(), "GOWORK=off", "GOFLAGS=", "CGO_ENABLED=1"),
	}, ".")
	require.NoError(t, err)
	assert.Equal(t, []string{"p.go:9 hidden plain{src}"}, places(t, pkgs))
}
