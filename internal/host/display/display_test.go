package display

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/zcvet/zcvet/internal/host/driver"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		`naïve "世界" \ a::b`: `naïve "世界" \ a::b`,
		"a\n::error::b\r":   `a\n::error::b\r`,
		"  ::error::x":      `  \x3a:error::x`,
		"x ###[error]y":     `x ###\x5berror]y`,
		"\x1b[2J\xff":       `\x1b[2J\xff`,
		"a\u202eb\u2028":    `a\u202eb\u2028`,
	} {
		assert.Equal(t, want, Safe(text))
	}
}

func TestExcerpt(t *testing.T) {
	v := View{Texts: driver.NewTexts(driver.Overlay{"f": []byte("\t\t世 = f(é,\r\n\tb)\n")})}
	span := func(column, endLine, endColumn int) driver.Span {
		return driver.Span{File: "f", Start: driver.Point{Line: 1, Column: column}, End: driver.Point{Line: endLine, Column: endColumn}}
	}
	assert.Equal(t, "     1 | 世 = f(é,\n       |        ^\n", v.Excerpt(span(11, 1, 13), Bold))
	assert.Equal(t, "     1 | 世 = f(é,\n       |      ^^^^\n", v.Excerpt(span(9, 2, 4), Bold))
	assert.Contains(t, v.Excerpt(span(99, 1, 1), Bold), "^", "the file has changed")
	v.Colour = true
	assert.Contains(t, v.Excerpt(span(11, 1, 13), Green), "\x1b[1;32m^\x1b[0m")
}
