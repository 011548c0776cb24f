package driver

import (
	"bytes"
	"unicode/utf16"
)

// Texts looks up the lines of source files, reading each file once.
type Texts struct {
	files Overlay
	lines map[string][][]byte
}

// NewTexts returns the texts of files.
func NewTexts(files Overlay) *Texts {
	return &Texts{files: files, lines: map[string][][]byte{}}
}

// Line returns line n of a file without its ending, or "" if there is none.
func (t *Texts) Line(file string, n int) string {
	lines := t.split(file)
	if n < 1 || n > len(lines) {
		return ""
	}
	return string(bytes.TrimSuffix(lines[n-1], []byte("\r")))
}

func (t *Texts) split(file string) [][]byte {
	lines, ok := t.lines[file]
	if !ok {
		text, _ := t.files.ReadFile(file) // a finding is still worth showing without its line
		lines = bytes.Split(text, []byte("\n"))
		t.lines[file] = lines
	}
	return lines
}

// UTF16 returns p with its column counted in UTF-16 code units, as editors and
// SARIF count it.
//
// Package token puts the end of a file past the end of its last line, even if
// a newline ends that line. UTF16 returns the start of the line after.
func (t *Texts) UTF16(file string, p Point) Point {
	lines := t.split(file)
	if p.Line < 1 || p.Line > len(lines) {
		return p
	}
	line := lines[p.Line-1]
	if p.Column > len(line)+1 && p.Line < len(lines) {
		return Point{p.Line + 1, 1}
	}
	before := line[:min(p.Column-1, len(line))]
	if _, unsaved := t.files[file]; p.Line == 1 && !unsaved {
		before = bytes.TrimPrefix(before, []byte("\uFEFF")) // viewers drop a byte order mark
	}
	return Point{p.Line, 1 + len(utf16.Encode(bytes.Runes(before)))}
}

// ByteOffset returns the length in bytes of the first UTF-16 code units of line.
func ByteOffset(line string, units int) int {
	for offset, r := range line {
		if units <= 0 {
			return offset
		}
		units -= utf16.RuneLen(r)
	}
	return len(line)
}
