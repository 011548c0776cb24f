package edit

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zcvet/zcvet/internal/engine/syntax"
)

var (
	fset     = token.NewFileSet()
	imported = importer.ForCompiler(fset, "gc", nil)
)

// marked type-checks a source, and returns the range that stands between « and » in it.
func marked(t *testing.T, source string) (*File, Span) {
	t.Helper()
	before, rest, _ := strings.Cut(source, "«")
	inside, after, _ := strings.Cut(rest, "»")
	text := before + inside + after
	parsed, err := parser.ParseFile(fset, "p.go", text, parser.ParseComments|parser.SkipObjectResolution)
	require.NoError(t, err)
	info := &types.Info{
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Scopes: map[ast.Node]*types.Scope{},
	}
	pkg, err := (&types.Config{Importer: imported}).Check("p", fset, []*ast.File{parsed}, info)
	require.NoError(t, err)
	f := &File{File: parsed, Tok: fset.File(parsed.Pos()), Text: []byte(text), Pkg: pkg, Index: syntax.New(info, []*ast.File{parsed})}
	f.Declared = func(name string) bool { return name == "math" }
	return f, span(f.Tok.Pos(len(before)), f.Tok.Pos(len(before)+len(inside)))
}

func (f *File) replaced(s Span, text string) string {
	return f.Source(span(f.FileStart, s.Pos)) + text + f.Source(span(s.End, f.FileEnd))
}

func TestDeletion(t *testing.T) {
	for name, test := range map[string]struct{ body, want string }{
		"own line":          {"\n\tf()\n\t«g()»\n\tf()\n", "\n\tf()\n\tf()\n"},
		"between blanks":    {"\n\tf()\n\n\t«g()»\n\n\tf()\n", "\n\tf()\n\n\tf()\n"},
		"first in a block":  {"\n\t«g()»\n\n\tf()\n", "\n\tf()\n"},
		"shared line":       {" «g()»; f() ", " f() "},
		"before a comment":  {"\n\t«g()» // why\n", "\n\t// why\n"},
		"carriage returns":  {"\r\n\tf()\r\n\t«g()»\r\n", "\r\n\tf()\r\n"},
		"over several rows": {"\n\t«if true {\n\t\tg()\n\t}»\n\tf()\n", "\n\tf()\n"},
	} {
		t.Run(name, func(t *testing.T) {
			const head = "package p\nfunc g() {}\nfunc f() {"
			f, statement := marked(t, head+test.body+"}\n")
			assert.Equal(t, head+test.want+"}\n", f.replaced(f.Deletion(statement).Span, ""))
		})
	}
}

func TestNewCodeNeitherClashesNorCaptures(t *testing.T) {
	for name, test := range map[string]struct{ head, code, want string }{
		"first choice":        {`import "io"; var _ = io.EOF`, "${w dst} := $io.Discard", "w := io.Discard"},
		"name in use":         {"", "${w dst} := w", "dst := w"},
		"all names in use":    {"", "${w dst} := f(w, dst)", "dst2 := f(w, dst)"},
		"field of that name":  {"", "${w dst} := x.w", "w := x.w"},
		"renamed import":      {`import w "io"; var _ = w.EOF`, "${w dst} := $io.Discard", "dst := w.Discard"},
		"dot import":          {`import . "io"; var _ = EOF`, "_ = $io.Discard", "_ = Discard"},
		"declared in package": {"var io int", "_ = $io.Discard", "_ = stdio.Discard"},
		"declared in a test":  {"", "_ = $math.MaxInt64", "_ = stdmath.MaxInt64"},
	} {
		t.Run(name, func(t *testing.T) {
			f, at := marked(t, "package p\n"+test.head+"\nfunc f() { «» }\n")
			assert.Equal(t, test.want, f.spell(Edit{Span: at, Code: Expand(test.code)}))
		})
	}
}

func TestCanSay(t *testing.T) {
	for source, want := range map[string]bool{
		`import "io"; func f(r io.Reader) { «» }`:    true,
		`import "io"; func f(io io.Reader) { «» }`:   false,
		`func f() { «»; io := 0; _ = io }`:           true,
		`func f(io int) { «» }`:                      false,
		`import . "io"; func f(r Reader) { «» }`:     true,
		`import . "io"; func f(Copy Reader) { «» }`:  false,
		`import x "io"; func f(io x.Reader) { «» }`:  true,
		`import _ "io"; func f(io interface{}) {«»}`: false,
	} {
		f, at := marked(t, "package p; "+source)
		assert.Equal(t, want, f.CanSay(Expand("$io.Copy(nil, nil)"), at.Pos), source)
	}
}

func TestImportsKeepCommentsAndLineBreaks(t *testing.T) {
	const (
		before = "// Package p.\npackage p\n\nimport (\n\t\"bufio\"\n\t\"os\" // for Args\n)\n\nvar _, _ = bufio.ErrTooLong, os.Args\n"
		after  = "// Package p.\npackage p\n\nimport (\n\t\"io\"\n\t\"os\" // for Args\n)\n\nvar _, _ = bufio.ErrTooLong, os.Args\n"
	)
	for _, lineBreak := range []string{"\n", "\r\n"} {
		f, _ := marked(t, strings.ReplaceAll(before, "\n", lineBreak))
		e, ok := f.editImports([]importSpec{f.importOf("io")}, []importSpec{f.importOf("bufio")})
		require.True(t, ok)
		assert.Equal(t, strings.ReplaceAll(after, "\n", lineBreak), f.replaced(e.Span, f.withLineBreaks(string(e.Code))))
		assert.Equal(t, "\t\"bufio\""+lineBreak, f.Source(e.Span), "only the line that differs is edited")
	}
}
