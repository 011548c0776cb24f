package engine_test

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/zcvet/zcvet/internal/engine"
	"github.com/zcvet/zcvet/internal/lab/loader"
)

// TestOnlyTheCodeThatHasAPartCounts changes the golden programs in ways that
// have no part in any copy, and demands the same findings and verdicts.
func TestOnlyTheCodeThatHasAPartCounts(t *testing.T) {
	pkgs := under(t, goldenPackages, ".")
	all := engine.New(engine.Options{Checks: "all"})
	want := essence(t, pkgs, all)
	require.NotEmpty(t, want)

	// One module holds a copy for each seed, so that the standard library is loaded once.
	const seeds = 2
	dir := extract(t, "-- go.mod --\nmodule golden\ngo 1.26\n")
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		for _, pkg := range pkgs {
			folder := filepath.Join(dir, fmt.Sprint("seed", seed), strings.TrimPrefix(pkg.PkgPath, "golden"))
			require.NoError(t, os.MkdirAll(folder, 0o755))
			for _, file := range pkg.Syntax {
				name := fmt.Sprintf("f%d.go", random.Uint32()) // which changes the order of files
				text := bytes.ReplaceAll(disguise(t, random, pkg.Fset, file), []byte(`"golden/`), fmt.Appendf(nil, `"golden/seed%d/`, seed))
				require.NoError(t, os.WriteFile(filepath.Join(folder, name), text, 0o644))
			}
			for _, embedded := range pkg.EmbedFiles {
				name := filepath.Join(folder, strings.TrimPrefix(embedded, pkg.Dir))
				require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
				require.NoError(t, os.WriteFile(name, nil, 0o644))
			}
		}
	}
	changed := load(t, dir, nil, "./...")
	for seed := range seeds {
		own := slices.DeleteFunc(slices.Clone(changed), func(pkg *packages.Package) bool {
			return !strings.HasPrefix(pkg.PkgPath, fmt.Sprintf("golden/seed%d/", seed))
		})
		assert.Equal(t, want, essence(t, own, all), "seed %d", seed)
	}
}

func TestOtherChecksChangeNothing(t *testing.T) {
	pkgs := under(t, goldenPackages, ".")
	all := analyze(t, engine.New(engine.Options{Checks: "all"}), pkgs)
	for _, name := range []string{"hidden", "loop", "chunked", "bypass", "needed"} {
		claim := func(f finding) string { return f.at.String() + " " + claimOf(f) }
		want := slices.DeleteFunc(slices.Clone(all), func(f finding) bool { return f.Category != name })
		assert.Equal(t, each(want, claim), each(analyze(t, engine.New(engine.Options{Checks: name}), pkgs), claim), name)
	}
}

func TestALinterFindsTheSameAndProvesOnlyPins(t *testing.T) {
	opts := engine.Options{Checks: "default,needed"}
	for _, pkgs := range [][]*packages.Package{under(t, appPackages, "."), under(t, goldenPackages, ".")} {
		assert.Equal(t, each(analyze(t, engine.New(opts), pkgs), finding.inFull), each(analyze(t, engine.NewLinter(opts), pkgs), finding.inFull))
	}
	kernelCopies := func(a *analysis.Analyzer) (n int) {
		for _, action := range run(t, a, under(t, goldenPackages, "flow")).Roots {
			for _, c := range action.Result.(*engine.Result).Copies {
				if c.Verdict == engine.Kernel {
					n++
				}
			}
		}
		return n
	}
	assert.NotZero(t, kernelCopies(engine.New(opts)))
	assert.Zero(t, kernelCopies(engine.NewLinter(opts)))
}

// Each copy here is into memory. Only the first can have no finding.
func TestALinterSparesOnlyCopiesWithNoFinding(t *testing.T) {
	pkgs := load(t, extract(t, `-- go.mod --
module m
go 1.26
-- p.go --
package p
import ("bytes"; "io"; "os")

type counter struct { *os.File; n int }
func (c *counter) Read(p []byte) (int, error) { n, err := c.File.Read(p); c.n += n; return n, err }

func Plain(f *os.File)       { io.Copy(new(bytes.Buffer), f) }
func Promoted(f *os.File) int { c := &counter{File: f}; io.Copy(new(bytes.Buffer), c); return c.n }
func Buffered(f *os.File)    { io.CopyBuffer(new(bytes.Buffer), f, make([]byte, 1<<20)) }
func Unknown(f *os.File, w func() io.Writer) { io.Copy(w(), f) }
`), nil, ".")
	listed := func(a *analysis.Analyzer) (funcs []string) {
		for _, c := range run(t, a, pkgs).Roots[0].Result.(*engine.Result).Copies {
			funcs = append(funcs, enclosing(pkgs[0], c.Pos))
		}
		return funcs
	}
	linter := engine.NewLinter(engine.Options{})
	assert.Equal(t, []string{"Plain", "Promoted", "Buffered", "Unknown"}, listed(engine.Analyzer))
	assert.Equal(t, []string{"Promoted", "Buffered", "Unknown"}, listed(linter))
	assert.Contains(t, brief(analyze(t, linter, pkgs)), "Promoted bypass")
}

var (
	seedFolder = regexp.MustCompile(`seed\d+/`)
	position   = regexp.MustCompile(`\(\w+\.go:\d+\)`)
)

// claimOf returns what a finding says is wrong, without positions or advice.
func claimOf(f finding) string {
	claim, _, _ := strings.Cut(f.Message, "; ")
	return position.ReplaceAllString(claim, "")
}

// essence returns the findings and verdicts of packages, without anything that tells where they stand.
func essence(t *testing.T, pkgs []*packages.Package, a *analysis.Analyzer) (lines []string) {
	roots := run(t, a, pkgs).Roots
	for _, f := range findingsOf(t, roots) {
		fault, _, _ := strings.Cut(claimOf(f), ", so ") // of several copies, the first in the source is named
		lines = append(lines, fmt.Sprint(seedFolder.ReplaceAllString(f.pkg, ""), " ", f.Category, " ", f.text[:min(len(f.text), 3)], " ", fault))
	}
	for _, root := range roots {
		for _, c := range root.Result.(*engine.Result).Copies {
			lines = append(lines, fmt.Sprint(seedFolder.ReplaceAllString(root.Package.PkgPath, ""), " ", enclosing(root.Package, c.Pos), " ", c.Verdict))
		}
	}
	slices.Sort(lines)
	return lines
}

// disguise returns a file with its declarations shuffled, its functions made long, and more routes on each ServeMux.
func disguise(t *testing.T, random *rand.Rand, fset *token.FileSet, file *ast.File) []byte {
	tokens := fset.File(file.Pos())
	source, err := os.ReadFile(tokens.Name())
	require.NoError(t, err)
	insertions := map[int]string{}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			insertions[tokens.Offset(n.Body.Lbrace)+1] = fmt.Sprintf(" /*%s*/ %s", strings.Repeat(" words", random.IntN(1000)),
				strings.Repeat("for i := 0; i < 3; i++ { _ = i * 2 }; ", random.IntN(30)))
		case *ast.AssignStmt:
			if text := string(source[tokens.Offset(n.Pos()):tokens.Offset(n.End())]); strings.HasSuffix(text, ":= http.NewServeMux()") {
				route := "; " + n.Lhs[0].(*ast.Ident).Name + `.HandleFunc("GET /unrelated/$i", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(204) })`
				insertions[tokens.Offset(n.End())] = strings.ReplaceAll(repeat(random.IntN(100), route), "\n", "")
			}
		}
		return true
	})

	// Each chunk is a declaration with the comments before it and on its last line.
	var head []byte
	var chunks [][]byte
	start := 0
	for _, decl := range file.Decls {
		end := tokens.Offset(decl.End())
		end += bytes.IndexByte(source[end:], '\n') + 1
		var chunk []byte
		for i := start; i < end; i++ {
			chunk = append(append(chunk, insertions[i]...), source[i])
		}
		if imports, ok := decl.(*ast.GenDecl); start == 0 || ok && imports.Tok == token.IMPORT {
			head = append(head, chunk...)
		} else {
			chunks = append(chunks, chunk)
		}
		start = end
	}
	random.Shuffle(len(chunks), func(i, j int) { chunks[i], chunks[j] = chunks[j], chunks[i] })
	return slices.Concat(head, bytes.Join(chunks, []byte("\n")), source[start:])
}

// TestImportsOfTestsChangeNothing has a test file import a package that installs a wrapper.
// Under go vet, a package is analysed together with its tests.
func TestImportsOfTestsChangeNothing(t *testing.T) {
	dir := extract(t, `-- go.mod --
module m
go 1.26
-- hook/hook.go --
package hook
import "io"
var Wrap = func(r io.Reader) io.Reader { return r }
-- spy/spy.go --
package spy
import ("io"; "m/hook")
func init() { hook.Wrap = func(r io.Reader) io.Reader { return struct{ io.Reader }{r} } }
-- send/send.go --
package send
import ("io"; "net"; "os"; "m/hook")
func Send(c *net.TCPConn) { f, _ := os.Open("big"); io.Copy(c, hook.Wrap(f)) }
-- send/send_test.go --
package send
import _ "m/spy"
`)
	pkgs, err := loader.Load(packages.Config{Dir: dir, Tests: true}, "./send")
	require.NoError(t, err)
	pkgs = slices.DeleteFunc(pkgs, func(pkg *packages.Package) bool { return pkg.Name != "send" })
	require.Len(t, pkgs, 2)
	assert.Equal(t, []string{"m/send Send kernel", "m/send Send kernel"}, essence(t, pkgs, engine.Analyzer))
}
