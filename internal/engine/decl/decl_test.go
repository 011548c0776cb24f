package decl

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAround(t *testing.T) {
	for want, text := range map[string]string{
		"f":      "func f() { go func() { HERE() }() }",
		"T.m":    "func (T) m() { HERE() }",
		"(*T).m": "func (t *T[K, V]) m() { HERE() }",
		"g":      "// HERE\nfunc g() {}",
		"v":      "var (\n u = 1\n v = func() { HERE() }\n)",
		"T":      "type T struct{ HERE }",
		"":       "func f() {}\n\n// HERE\n\nfunc g() {}",
	} {
		text = "package p\n\n" + text
		file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments)
		require.NoError(t, err)
		assert.Equal(t, want, Around(file, file.FileStart+token.Pos(strings.Index(text, "HERE"))), text)
	}
}
