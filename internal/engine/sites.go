package engine

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/decl"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A summary outlives its FileSet, so it gives places as [stream.Site]. This file maps between those and the positions of a pass.

// order compares two positions by file name and offset.
func (s *source) order(a, b token.Pos) int {
	p, q := s.pass.Fset.PositionFor(a, false), s.pass.Fset.PositionFor(b, false)
	return cmp.Or(cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Offset, q.Offset))
}

// span returns the range of a site.
func (s *source) span(at stream.Site) (pos, end token.Pos) {
	start := s.fileStart(at)
	return start + token.Pos(at.Offset), start + token.Pos(at.End)
}

func (s *source) fileStart(at stream.Site) token.Pos {
	if at.Package == s.path() {
		return s.pass.Files[at.Source].FileStart
	}
	if _, ok := s.foreign[at]; !ok {
		size := int(s.program.Unit(at.Package).Sizes[at.Source])
		file := s.findFile(at, size)
		if file == nil {
			file = s.addFile(at, size)
		}
		s.foreign[at] = token.Pos(file.Base())
	}
	return s.foreign[at]
}

// findFile returns the file of a site in another package, or nil if the pass does not have it.
func (s *source) findFile(at stream.Site, size int) *token.File {
	for f := range s.pass.Fset.Iterate {
		if f.Name() != at.File || f.Size() != size {
			continue
		}
		// Export data may know too few of its lines.
		if p := f.Position(f.Pos(at.Offset)); p.Line == at.Line && p.Column == at.Column {
			return f
		}
	}
	return nil
}

// addFile makes a file in which just one site has its true line and column. It is for a driver that reads packages from export data.
func (s *source) addFile(at stream.Site, size int) *token.File {
	file := s.pass.Fset.AddFile(at.File, -1, size)
	// Hosts differ in whether they heed //line, so the file gets real lines where it can: those before the site have one byte each.
	starts := make([]int, at.Line)
	for i := range starts {
		starts[i] = i
	}
	starts[at.Line-1] = at.Offset - at.Column + 1
	if starts[0] != 0 || !file.SetLines(starts) { // the site itself is under a //line
		file.AddLineColumnInfo(at.Offset, at.File, at.Line, at.Column)
	}
	return file
}

// site is the inverse of span. It returns the zero Site for a range outside the package.
func (s *source) site(pos, end token.Pos) stream.Site {
	i := slices.IndexFunc(s.pass.Files, func(f *ast.File) bool { return f.FileStart <= pos && pos <= f.FileEnd })
	if i < 0 {
		return stream.Site{}
	}
	shown, start := s.pass.Fset.Position(pos), s.pass.Files[i].FileStart
	return stream.Site{
		Package: s.path(), Func: decl.Around(s.pass.Files[i], pos), File: shown.Filename, Line: shown.Line, Column: shown.Column,
		Source: i, Offset: int(pos - start), End: int(end - start),
	}
}

func position(at stream.Site) token.Position {
	return token.Position{Filename: at.File, Offset: at.Offset, Line: at.Line, Column: at.Column}
}
