package driver

import (
	"bytes"
	"unicode/utf8"
)

// strip returns Go source without what no declaration's type depends on: line
// comments, and the insides of function bodies and composite literals. That is
// most of the text, and costs far less to skip here than to parse. What is
// left keeps its line.
//
//	func F() int { return 1 } // one    →  func F() int {}
//	var v = struct{ n int }{1}          →  var v = struct{ n int }{}
//	var a = [...]int{1, 2}              stays: the elements give the length
func strip(src []byte) []byte {
	out := make([]byte, 0, len(src)/4)
	var (
		nesting  int    // of the brackets, of any sort, that are kept
		counting bool   // a [...] has been seen since the last function began
		last     []byte // the last token
	)
	for i := 0; i < len(src); {
		end := tokenEnd(src, i)
		tok := src[i:end]
		i = end
		switch c := tok[0]; {
		case c == '/' && len(tok) > 1:
			if tok[1] == '*' || bytes.HasPrefix(tok, []byte("//go:build")) {
				out = append(out, tok...)
			}
			continue
		case c <= ' ':
			out = append(out, c)
			continue
		case c == '{' && !counting && !startsType(last):
			if i = blockEnd(src, end); i < 0 {
				return src
			}
			out = append(out, '{')
			out = append(out, bytes.Repeat([]byte("\n"), bytes.Count(src[end:i], []byte("\n")))...)
			tok = src[i-1 : i]
		case c == '{' || c == '(' || c == '[':
			nesting++
		case c == '}' || c == ')' || c == ']':
			nesting--
			counting = counting || c == ']' && string(last) == "."
		case nesting == 0 && string(tok) == "func" && bytes.HasSuffix(out, []byte("\n")):
			counting = false
		}
		out, last = append(out, tok...), tok
	}
	return out
}

// startsType reports whether the braces after a token hold fields or methods.
func startsType(tok []byte) bool { return string(tok) == "struct" || string(tok) == "interface" }

// blockEnd returns the offset after the brace that closes a block, whose inside
// starts at i, or -1.
func blockEnd(src []byte, i int) int {
	for depth := 1; i < len(src); i++ {
		switch src[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case '/', '"', '\'', '`':
			i = tokenEnd(src, i) - 1
		}
	}
	return -1
}

// tokenEnd returns the end of the word, comment or quoted literal that starts at
// i. Any other byte stands alone.
func tokenEnd(src []byte, i int) int {
	until := func(from int, closer string, keep int) int {
		if n := bytes.Index(src[from:], []byte(closer)); n >= 0 {
			return from + n + keep
		}
		return len(src)
	}
	end := i + 1
	switch c := src[i]; {
	case c == '/' && end < len(src) && src[end] == '/':
		return until(end, "\n", 0)
	case c == '/' && end < len(src) && src[end] == '*':
		return until(end+1, "*/", 2)
	case c == '`':
		return until(end, "`", 1)
	case c == '"' || c == '\'':
		for ; end < len(src) && src[end] != c; end++ {
			if src[end] == '\\' {
				end++
			}
		}
		return min(end+1, len(src))
	case inWord(c):
		for end < len(src) && inWord(src[end]) {
			end++
		}
	}
	return end
}

func inWord(c byte) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
	isDigit := '0' <= c && c <= '9'
	return isLetter || isDigit || c == '_' || c >= utf8.RuneSelf
}
