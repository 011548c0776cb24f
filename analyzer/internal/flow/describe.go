package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/analyzer/internal/cond"
	"github.com/zcvet/zcvet/analyzer/internal/ir"
	"github.com/zcvet/zcvet/analyzer/internal/known"
	"github.com/zcvet/zcvet/analyzer/internal/stream"
)

// A description is a stream, the paths on which a value is that stream, and
// the atom behind each of its parts.
type description struct {
	*stream.Stream
	when  cond.Cond
	atoms []*atom // from the end outwards
}

// describe calls yield for each stream that v can be on one side of a copy, on the paths on which it is that.
func (r *run) describe(v value, side stream.Side, yield func(*stream.Stream)) {
	path := r.path
	for _, d := range r.descriptions(v, side) {
		r.path = d.when
		yield(d.Stream)
	}
	r.path = path
}

func (r *run) descriptions(v value, side stream.Side) []description {
	var all []description
	r.each(v, func(a *atom) {
		if len(all) <= maxOptions {
			all = append(all, r.describeAtom(a, side)...)
		}
	})
	if len(all) > maxOptions {
		return r.describeAtom(r.tooMany, side)
	}
	return all
}

func (r *run) describeAtom(a *atom, side stream.Side) []description {
	r.spend()
	leaf := func(s *stream.Stream) []description {
		s.Made, s.PutOn = a.made.site(), r.local(a.origin).site()
		return []description{{s, r.path, []*atom{a}}}
	}
	for p := r.probe; p != nil; p = p.outer {
		if hole := p.holes[a]; hole != nil {
			return []description{{hole, r.path, []*atom{a}}}
		}
	}
	switch {
	case a.kind == zero || slices.Contains(r.wrappers, a) || r.overstacks(r.wrappers, a):
		return nil
	case a.kind == endpoint && a.response != nil:
		return r.describeMessage(a)
	case a.kind == endpoint && r.isFolder(a):
		return nil // nobody copies one
	case a.kind == endpoint:
		s := r.describeEnd(a, side)
		s.Small = s.Kind == stream.File && side == stream.Source && r.smallFile != cond.Never && !r.conds.Meet(r.path, r.conds.Not(r.smallFile))
		return leaf(s)
	case a.kind != box:
		why := "it comes from code that zcvet does not follow"
		if a.kind == unknown && a.text != "" {
			why = a.text
		}
		return leaf(&stream.Stream{Name: why})
	case len(r.wrappers) >= maxLayers:
		return leaf(&stream.Stream{Name: layersWhy})
	}

	r.wrappers = append(r.wrappers, a)
	defer func() { r.wrappers = r.wrappers[:len(r.wrappers)-1] }()
	k := known.Types[a.typ.ID]
	switch m := a.typ.Method(side.Basic()); {
	case a.typ.ID == known.LimitedReader || k != nil && k.Layer != nil:
		return r.describeStd(a, k, side)
	case a.typ.Std && (m == nil || len(m.Path) == 0):
		return leaf(&stream.Stream{Kind: stream.Memory, Name: r.typeName(a.typ), Masked: !a.has(side.Transfer())})
	case !a.typ.Listed:
		return leaf(&stream.Stream{Name: "the methods of " + r.typeName(a.typ) + " are out of sight"})
	}
	return r.describeWrapper(a, side)
}

// typeName returns a type's name as the analysed package would write it.
func (m *machine) typeName(t *ir.Type) string {
	if t.Decl.Pkg == m.own.Path {
		return strings.Replace(t.Name, m.own.Name+".", "", 1)
	}
	if k := known.Types[t.ID]; k != nil {
		return k.Name
	}
	if dir, name := path.Split(t.Decl.Pkg); !t.Std && dir != "" && (known.IsStd(name) || name == "http") {
		return strings.Replace(t.Name, name+".", path.Base(dir)+"/"+name+".", 1) // not the standard package of that name
	}
	return t.Name
}

func (r *run) describeEnd(a *atom, side stream.Side) *stream.Stream {
	e := a.end
	switch {
	case e.kind == stream.Unknown:
		return &stream.Stream{Name: e.name}
	case e.moded && side == stream.Source:
		return &stream.Stream{Kind: stream.File, Name: a.typ.Name}
	case e.kind != stream.Open:
		return &stream.Stream{Kind: e.kind, Name: a.typ.Name, Served: e.served}
	}
	s := &stream.Stream{Kind: stream.Open, Name: e.name, Open: true, Given: a.open, Served: e.served, Kinds: e.kinds}
	s.IsConn = !slices.ContainsFunc(e.kinds, stream.Kind.IsFile)
	if a.facts != nil {
		s.Kinds = slices.DeleteFunc(slices.Clone(e.kinds), func(kind stream.Kind) bool {
			return r.conds.And(r.path, r.pick(a.facts, kind)) == cond.Never
		})
	}
	if len(s.Kinds) == 0 || s.Kinds[0] != e.kinds[0] {
		return &stream.Stream{Name: "a type assertion has ruled out what it most likely is"}
	}
	return s
}

// describeMessage describes a response or the body of a request, once for each state of its length.
func (r *run) describeMessage(a *atom) []description {
	w, path := a.response, r.path
	name := a.typ.Name
	if a.end.kind == stream.Request {
		name = "the request"
	}
	var all []description
	add := func(length stream.Length, when cond.Cond) {
		if r.path = when; when == cond.Never {
			return
		}
		for _, d := range r.descriptions(w.conn, stream.Destination) {
			if d.Find(func(s *stream.Stream) bool { return s.Name == known.Types[known.TLSConn].Name }) != nil {
				d = description{&stream.Stream{Kind: stream.Memory, Name: "a TLS connection", Masked: true, Served: true}, d.when, d.atoms[:1]}
			}
			all = append(all, r.over(d, a, &stream.Stream{Kind: a.end.kind, Name: name, Open: w.open, Length: length}))
		}
	}
	set, unset := r.conds.And(path, w.length), r.conds.AndNot(path, w.length)
	add(stream.LengthSet, set)
	// A length that some path sets is left out on the others for a reason.
	if set == cond.Never && !r.conds.Meet(unset, w.unsure) {
		add(stream.LengthMissing, unset)
	} else {
		add(stream.LengthUnknown, unset)
	}
	r.path = path
	return all
}

// over returns the description of the layer s, which is a, over inner.
func (r *run) over(inner description, a *atom, s *stream.Stream) description {
	s.Inner, s.Height = inner.Stream, len(inner.atoms)
	s.Made, s.PutOn = a.made.site(), r.local(a.origin).site()
	s.Joined = a.made.unit == r.own || a.via != nil && a.via.flags&ir.Joins != 0
	return description{s, inner.when, append(slices.Clip(inner.atoms), a)}
}

// describeStd describes a wrapper of the standard library.
func (r *run) describeStd(a *atom, k *known.Type, side stream.Side) []description {
	var all []description
	add := func(inner, sinks []description, small bool) {
		for _, d := range inner {
			s := &stream.Stream{Kind: stream.Limit, Name: k.Name, Small: small, Implicit: k.Layer == nil && !a.made.isValid()}
			if k.Layer != nil {
				layer := *k.Layer
				layer.Std, layer.Closer, layer.Package, layer.TypeName = true, a.has("Close"), a.typ.Decl.Pkg, a.typ.Decl.Name
				addSinks(&layer, sinks)
				s.Kind, s.Layer = stream.Wrapper, &layer
			}
			all = append(all, r.over(d, a, s))
		}
	}
	switch a.typ.ID {
	case known.MultiReader, known.MultiWriter:
		r.each(r.get(a, partsPart), func(slice *atom) {
			parts, _ := r.elements(slice)
			before := len(all)
			described := make([][]description, len(parts))
			for i, part := range parts {
				described[i] = r.descriptions(part, side)
			}
			var memory []description
			for i, inner := range described {
				if !slices.ContainsFunc(inner, func(d description) bool { return d.End().Kind != stream.Memory }) {
					memory = inner
					continue
				}
				var others []description
				if side == stream.Destination {
					others = slices.Concat(slices.Concat(described[:i], described[i+1:])...)
				}
				// A source that another stream follows is a prefix: the bulk comes after it.
				add(inner, others, side == stream.Source && slices.ContainsFunc(parts[i+1:], r.mayBeBulk))
			}
			if len(all) == before {
				add(memory, nil, false)
			}
		})
	case known.TeeReader:
		add(r.descriptions(r.get(a, innerPart), side), r.descriptions(r.get(a, sidePart), stream.Destination), false)
	default:
		inner := r.descriptions(r.get(a, innerPart), side)
		if len(inner) == 0 && a.typ.ID == known.TLSConn {
			inner = r.describeAtom(r.inMemory("a connection that package tls keeps to itself", origin{}).only(), side)
		}
		small := k.Layer == nil || k.Layer.Bounded
		if small {
			r.each(r.get(a, limitPart), func(n *atom) { small = small && n.isSmall() })
		}
		add(inner, nil, small)
	}
	return all
}

// mayBeBulk reports whether a reader may be anything but a buffer in memory.
func (r *run) mayBeBulk(v value) bool {
	return r.resolve(v).any(func(a *atom) bool {
		return a.kind != zero && (a.kind != box || a.typ.Decl.Pkg != "bytes" && a.typ.Decl.Pkg != "strings")
	})
}

// addSinks notes in layer that it also writes the bytes to sinks. One that only counts them asks nothing more.
func addSinks(layer *stream.Layer, sinks []description) {
	for _, d := range sinks {
		use, why := stream.Needs, ""
		switch {
		case d.Kind == stream.Unknown:
			use, why = stream.Unclear, "copies the bytes to a writer that is out of sight"
		case d.Name == known.Types[known.Discard].Name:
			use = stream.Forwards
		case d.Kind == stream.Wrapper && d.Inner.Name == nowhere:
			if use = d.Layer.Use; use != stream.Needs {
				why = d.Layer.Why
			}
			layer.Effects.Notifies = true
		}
		if use > layer.Use {
			layer.Use, layer.Why = use, firstOf(why, "copies the bytes to "+d.Name)
		}
	}
}
