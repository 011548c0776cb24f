package directive

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var comments = []struct {
	text    string
	kind    Kind
	problem string
}{
	{"//zcvet:ignore small files", Ignore, ""},
	{"//zcvet:ignore\tsmall files  \r", Ignore, ""},
	{"//zcvet:ignore small files //nolint:errcheck", Ignore, ""},
	{"//zcvet:ignore https://example.com/why", Ignore, ""},
	{"//zcvet:ignore 小さい", Ignore, ""},
	{"//zcvet:ignore[hidden, loop] small files", Ignore, ""},
	{"//zcvet:require", Require, ""},
	{"//zcvet:require\r", Require, ""},
	{"//zcvet:require  ", Require, ""},
	{"//zcvet:require //nolint:errcheck", Require, ""},
	{"//zcvet:require the hot path", Require, ""},

	{"//zcvet:ignore", Malformed, "needs a reason"},
	{"//zcvet:ignore \t\r", Malformed, "needs a reason"},
	{"//zcvet:ignore //nolint:errcheck", Malformed, "needs a reason"},
	{"//zcvet:ignore[hidden]", Malformed, "needs a reason"},
	{"//zcvet:ignore[hidden small", Malformed, "name checks as in"},
	{"//zcvet:ignore[] small", Malformed, "name checks as in"},
	{"//zcvet:require[hidden]", Malformed, "write exactly"},
	{"// zcvet:ignore small", Malformed, "write exactly //zcvet:ignore"},
	{"//\tzcvet:require", Malformed, "write exactly //zcvet:require"},
	{"//zcvet: ignore small", Malformed, "write exactly"},
	{"//zcvet :ignore small", Malformed, "write exactly"},
	{"//zcvet ignore small", Malformed, "write exactly"},
	{"//zcvet-ignore small", Malformed, "write exactly"},
	{"//ZCVET:ignore small", Malformed, "write exactly"},
	{"//zcvet:Ignore small", Malformed, "write exactly"},
	{"//zcvet:ignore:small", Malformed, "write exactly"},
	{"/*zcvet:ignore small*/", Malformed, "write exactly"},
	{"//zcvet:ingore small", Malformed, `unknown directive "zcvet:ingore"`},
	{"// zcvet:ingore small", Malformed, `unknown directive "zcvet:ingore"`},
	{"//zcvet:requires", Malformed, `unknown directive "zcvet:requires"`},
	{"//zcvet:", Malformed, "unknown directive"},

	{"", None, ""},
	{"//", None, ""},
	{"//nolint:zcvet", None, ""},
	{"// zcvet reports this copy", None, ""},
	{"// zcvet: this copy is reported", None, ""},
	{"// Write //zcvet:ignore to accept it.", None, ""},
}

func TestParse(t *testing.T) {
	for _, test := range comments {
		got := Parse(test.text)
		assert.Equal(t, test.kind, got.Kind, "%q", test.text)
		assert.Contains(t, got.Problem, test.problem, "%q", test.text)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range comments {
		f.Add(seed.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Parse(text)
		assert.Equal(t, got.Kind == Malformed, got.Problem != "", "only a malformed directive has a problem")
		if strings.HasPrefix(text, "//zcvet:") {
			assert.NotEqual(t, None, got.Kind, "an attempt is never dropped")
		}
		if got.Kind != Ignore && got.Kind != Require {
			return
		}
		words := strings.Fields(text)
		if len(got.Checks) > 0 {
			_, reason, _ := strings.Cut(text, "]")
			words = strings.Fields(text[:strings.Index(text, "[")] + reason)
		}
		assert.Equal(t, map[Kind]string{Ignore: "//zcvet:ignore", Require: "//zcvet:require"}[got.Kind], words[0])
		if got.Kind == Ignore {
			assert.Greater(t, len(words), 1, "it has a reason")
		}
		for _, trailer := range []string{"\r", "  ", " //nolint:all"} {
			assert.Equal(t, got, Parse(text+trailer), "followed by %q", trailer)
		}
		assert.Equal(t, Malformed, Parse("// "+text[2:]).Kind, "with a space")
	})
}

func TestScan(t *testing.T) {
	const source = `package p

// T has a doc comment.
//
//zcvet:ignore one type
type T struct{}

//zcvet:ignore a group
type (
	U struct{}
	V struct{}
)

//line other.go:100
//zcvet:require
func f() {
	g() //zcvet:require
	//zcvet:ignore two lines
	// of comment
	if true { //zcvet:require
	}
	//zcvet:ignore a local type
	type L struct{}
	//zcvet:ignore nothing

}

//zcvet:require`
	want := []struct {
		line  string
		node  ast.Node
		types []string
	}{
		{"type T struct{}", new(ast.GenDecl), []string{"T"}},
		{"type (", new(ast.GenDecl), []string{"U", "V"}},
		{"func f() {", new(ast.FuncDecl), nil},
		{"g() //zcvet:require", new(ast.ExprStmt), nil},
		{"if true { //zcvet:require", new(ast.IfStmt), nil},
		{"if true { //zcvet:require", new(ast.IfStmt), nil},
		{"type L struct{}", new(ast.DeclStmt), []string{"L"}},
		{"", nil, nil},
		{"", nil, nil},
	}
	for _, lineEnd := range []string{"\n", "\r\n"} {
		text, fset := strings.ReplaceAll(source, "\n", lineEnd), token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", text, parser.ParseComments)
		require.NoError(t, err)
		got := Scan(fset, []*ast.File{file})
		require.Len(t, got, len(want))
		for i, p := range got {
			assert.Equal(t, want[i].line, strings.TrimSpace(text[p.From-file.FileStart:p.To-file.FileStart]))
			assert.IsType(t, want[i].node, p.Node, want[i].line)
			assert.Equal(t, want[i].types, p.Types(), want[i].line)
		}
	}
}
