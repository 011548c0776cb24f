package ir

import (
	"path"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Place is a span in some function. The zero Place is nowhere.
type Place struct {
	Func *Func
	Span int32
}

// IsValid reports whether p is somewhere.
func (p Place) IsValid() bool { return p.Span != 0 }

// Unit returns the unit that holds p, or nil.
func (p Place) Unit() *Unit {
	if p.Func == nil {
		return nil
	}
	return p.Func.unit
}

// Site returns p as plain data.
func (p Place) Site() stream.Site {
	if !p.IsValid() {
		return stream.Site{}
	}
	u := p.Func.unit
	s := u.Spans[p.Span]
	return stream.Site{
		Package: u.Path, Func: p.Func.Decl, File: u.Files[s.File], Line: int(s.Line), Column: int(s.Column),
		Source: int(s.Source), Offset: int(s.Offset), End: int(s.End),
	}
}

// Short returns the name as messages show it, such as "http.ServeContent".
func (r Ref) Short() string { return path.Base(r.Pkg) + "." + r.Name }
