package flow

import (
	"path"

	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A place is a span of some unit.
type place struct {
	unit *ir.Unit
	span int32
}

func (p place) isValid() bool { return p.span != 0 }

func (p place) site() stream.Site {
	if !p.isValid() {
		return stream.Site{}
	}
	s := p.unit.Spans[p.span]
	return stream.Site{
		Package: p.unit.Path, File: p.unit.Files[s.File], Line: int(s.Line), Column: int(s.Column),
		Source: int(s.Source), Offset: int(s.Offset), End: int(s.End),
	}
}

// A trail is a stack of calls in the analysed package, innermost first.
type trail struct {
	at     place
	callee *ir.Func // nil for a model
	flags  ir.Flags
	up     *trail
}

// An origin says where something happens: the place itself, and how the analysed package got there.
type origin struct {
	made  place
	via   *trail
	shown place // if valid, the call of a constructor that stands for made
}

// local returns the place in the analysed package that answers for o.
func (m *machine) local(o origin) place {
	switch {
	case o.shown.isValid():
		return o.shown
	case o.made.isValid() && o.made.unit == m.own:
		return o.made
	case o.via != nil:
		return o.via.at
	}
	return place{}
}

// foreignModule returns the module of a package, unless that is the analysed one.
func (m *machine) foreignModule(pkg string) string {
	if u := m.program.Unit(pkg); u != nil && u.Module != m.own.Module {
		return u.Module
	}
	return ""
}

// shortName returns a name as messages show it, such as "http.ServeContent".
func shortName(ref ir.Ref) string { return path.Base(ref.Pkg) + "." + ref.Name }
