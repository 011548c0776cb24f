package driver

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStrip(t *testing.T) {
	for src, want := range map[string]string{
		"func F() int { return 1 } // one\n":                 "func F() int {} \n",
		"//go:build go1.22\n// {\npackage p /* { */":         "//go:build go1.22\n\npackage p /* { */",
		"func F() { _ = `}`; _ = '}'; _ = \"\\\"}\" /*}*/ }": "func F() {}",
		"func F() { _ = '\\''; a / b // }\n}":                "func F() {\n}",
		"func F(...any) interface /**/ { M() } { return 0 }": "func F(...any) interface /**/ { M() } {}",
		"var v = struct{ n int `{` }{1}":                     "var v = struct{ n int `{` }{}",
		"var v = mystruct{1}":                                "var v = mystruct{}",
		"var a = [... ]func(){f, g}\nfunc f() { g() }":       "var a = [... ]func(){}\nfunc f() {}",
		"var a = [...]func(){\nfunc() {}, g}":                "var a = [...]func(){\n}",
		"func F() { // unclosed":                             "func F() { // unclosed",
		"var s = \"\\":                                       "var s = \"\\",
	} {
		assert.Equal(t, want, string(strip([]byte(src))))
	}
}
