package driver

import (
	"bytes"
	"unicode/utf8"
)

// strip returns Go source without line comments, and without the insides of
// function bodies and composite literals. That is most of the text, and costs
// far less to skip here than to parse. What is left keeps its line.
//
//	func F() int { return 1 } // one    →  func F() int {}
//	var v = struct{ n int }{1}          →  var v = struct{ n int }{}
//
// Every declaration keeps its type, unless that comes from a literal such as
// [...]int{1, 2}; see [parseAPI].
func strip(src []byte) []byte {
	out := make([]byte, 0, len(src)/4)
	var last []byte // the last token that is no comment or space
	for i := 0; i < len(src); {
		start := i
		i = tokenEnd(src, start)
		tok := src[start:i]
		switch c := tok[0]; {
		case c == '/' && len(tok) > 1:
			// A build constraint may set the file's language version.
			if tok[1] == '*' || bytes.HasPrefix(tok, []byte("//go:build")) {
				out = append(out, tok...)
			}
		case c <= ' ':
			out = append(out, c)
		case c == '{' && !startsType(last):
			i = blockEnd(src, i)
			if i < 0 {
				return src // for the parser to refuse
			}
			out = append(out, '{')
			for range bytes.Count(src[start:i], []byte("\n")) {
				out = append(out, '\n')
			}
			out, last = append(out, '}'), nil
		default:
			out, last = append(out, tok...), tok
		}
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
			depth--
			if depth == 0 {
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
	isOtherLetter := c == '_' || c >= utf8.RuneSelf // the latter is part of one
	return isLetter || isDigit || isOtherLetter
}
