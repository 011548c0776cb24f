package flow

import (
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// addUnreached lists the package's copies that no run got to, and those that a bound kept some run from.
func (m *machine) addUnreached() {
	sighted, followed := map[stream.Site]bool{}, map[stream.Site]bool{}
	for _, s := range m.Sightings {
		if !s.Trial {
			sighted[s.At] = true
			followed[s.At] = followed[s.At] || s.Src.End().Kind != stream.Unknown && s.Dst.End().Kind != stream.Unknown
		}
	}
	cutAbove := m.cutAbove()
	for _, fn := range m.own.Funcs {
		for _, b := range fn.Blocks {
			for i := range b.Instrs {
				in := &b.Instrs[i]
				name := copyName(in)
				if name == "" {
					continue
				}
				at, why := place{m.own, in.Span}.site(), m.cut[fn]
				if !followed[at] {
					why = cutAbove[fn]
				}
				if sighted[at] && why == "" {
					continue
				}
				s := &stream.Sighting{Copy: unknownCopy(firstOf(why, "no path that zcvet follows brings streams here")), Call: name, At: at, Local: at}
				if fn.Require != 0 {
					s.Required = append(s.Required, stream.Requirement{Directive: place{m.own, fn.Require}.site()})
				}
				if in.Flags&ir.Required != 0 {
					s.Required = append(s.Required, stream.Requirement{Directive: place{m.own, in.Type}.site()})
				}
				m.Sightings = append(m.Sightings, s)
			}
		}
	}
}

// cutAbove returns the bound that stopped each function of the package, or else one that leads to it.
func (m *machine) cutAbove() map[*ir.Func]string {
	above := map[*ir.Func]string{}
	var find func(*ir.Func) string
	find = func(fn *ir.Func) string {
		why, ok := above[fn]
		if ok {
			return why
		}
		why, above[fn] = m.cut[fn], ""
		for _, user := range m.graphOf(m.own).users[fn] {
			why = firstOf(why, find(user))
		}
		above[fn] = why
		return why
	}
	for _, fn := range m.own.Funcs {
		find(fn)
	}
	return above
}

// copyName returns the name of the copy that an instruction makes for certain, if any.
func copyName(in *ir.Instr) string {
	switch in.Op {
	case ir.Pump:
		return "the loop"
	case ir.Call:
		switch f, _ := known.Lookup(in.Ref.Pkg, in.Ref.Name); f.Model {
		case known.Copy, known.CopyN, known.CopyBuffer, known.ServeContent, known.ServeFile, known.ServeFileFS,
			known.FileServer, known.FileServerFS:
			return shortName(in.Ref)
		}
	}
	return ""
}

func hasRequire(fn *ir.Func) bool {
	return fn.Require != 0 || hasInstr(fn, func(in *ir.Instr) bool { return in.Flags&ir.Required != 0 })
}
