package lsp

import (
	"bytes"
	"os"
	"slices"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/zcvet/zcvet/internal/host/driver"
)

// A text converts between the protocol's positions and Go's. The protocol counts
// UTF-16 code units, and ends a line at a lone CR too, as Go does not.
type text struct {
	bytes          []byte
	lines, goLines []int // where each starts
}

// newText indexes b. An editor does not show the byte order mark of a file on disk.
func newText(b []byte, onDisk bool) *text {
	t := &text{bytes: b, lines: []int{0}, goLines: []int{0}}
	if bom := []byte("\uFEFF"); onDisk && bytes.HasPrefix(b, bom) {
		t.lines[0] = len(bom)
	}
	for i, c := range b {
		if c == '\n' {
			t.goLines = append(t.goLines, i+1)
		}
		if c == '\n' || c == '\r' && !bytes.HasPrefix(b[i+1:], []byte("\n")) {
			t.lines = append(t.lines, i+1)
		}
	}
	return t
}

// offset returns the index of a position, or of the nearest end.
func (t *text) offset(p protocol.Position) int {
	if int64(p.Line) >= int64(len(t.lines)) {
		return len(t.bytes)
	}
	start := t.lines[p.Line]
	line := t.bytes[start:]
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	return start + driver.ByteOffset(string(line), int(p.Character))
}

func (t *text) point(p protocol.Position) driver.Point {
	offset := t.offset(p)
	line := lineOf(t.goLines, offset)
	return driver.Point{Line: line + 1, Column: offset - t.goLines[line] + 1}
}

func (t *text) position(p driver.Point) protocol.Position {
	offset := len(t.bytes)
	if p.Line <= len(t.goLines) {
		offset = min(offset, t.goLines[max(p.Line-1, 0)]+p.Column-1)
	}
	offset = max(offset, t.lines[0])
	line := lineOf(t.lines, offset)
	return protocol.Position{Line: uint32(line), Character: uint32(len(utf16.Encode(bytes.Runes(t.bytes[t.lines[line]:offset]))))}
}

func lineOf(starts []int, offset int) int {
	next, _ := slices.BinarySearch(starts, offset+1)
	return next - 1
}

func (c converter) text(path string) *text {
	if c.texts[path] == nil {
		d, open := c.docs[path]
		if !open {
			d.text, _ = os.ReadFile(path) // a finding is still worth showing, at the top
		}
		c.texts[path] = newText(d.text, !open)
	}
	return c.texts[path]
}

func (c converter) toRange(s driver.Span) protocol.Range {
	t := c.text(s.File)
	return protocol.Range{Start: t.position(s.Start), End: t.position(s.End)}
}

func (c converter) toSpan(path string, r protocol.Range) driver.Span {
	t := c.text(path)
	return driver.Span{File: path, Start: t.point(r.Start), End: t.point(r.End)}
}
