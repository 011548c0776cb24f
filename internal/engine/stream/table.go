package stream

import "slices"

// A Table holds streams in a form that package gob can encode. Unlike gob itself,
// it keeps what they share shared, since a layer is known by its address.
type Table struct {
	Streams pool[Stream]
	Layers  pool[Layer]
	Methods pool[Method]
	Ways    pool[Way]
}

// A Ref stands for a pointer in a Table. The zero Ref is nil.
type Ref int32

// A pool holds the values of one type with their pointers cleared, and for each the Refs of those.
type pool[T any] struct {
	Values []T
	Links  [][]Ref

	refs map[*T]Ref
}

// A linker is called with each pointer of a value, always in the same order.
type linker struct {
	stream func(**Stream)
	layer  func(**Layer)
	method func(**Method)
	way    func(**Way)
}

func (s *Stream) link(l linker) { l.stream(&s.Inner); l.layer(&s.Layer) }
func (y *Layer) link(l linker)  { l.method(&y.Transfer); l.method(&y.SyscallConn); l.method(&y.OptIn) }
func (w *Way) link(l linker)    { l.way(&w.Up) }

func (m *Method) link(l linker) {
	m.Branches = slices.Clone(m.Branches)
	for i := range m.Branches {
		b := &m.Branches[i]
		l.stream(&b.Src)
		l.stream(&b.Dst)
		b.When = slices.Clone(b.When)
		for j := range b.When {
			l.stream(&b.When[j].Hole)
		}
	}
}

// Add puts s in the table, with all that it refers to.
func (t *Table) Add(s *Stream) Ref { return add(t, &t.Streams, s, (*Stream).link) }

// AddWay is Add for a way.
func (t *Table) AddWay(w *Way) Ref { return add(t, &t.Ways, w, (*Way).link) }

func add[T any](t *Table, p *pool[T], v *T, link func(*T, linker)) Ref {
	if v == nil || p.refs[v] != 0 {
		return p.refs[v]
	}
	flat, links := *v, []Ref(nil)
	link(&flat, linker{
		func(s **Stream) { links, *s = append(links, t.Add(*s)), nil },
		func(y **Layer) { links, *y = append(links, add(t, &t.Layers, *y, (*Layer).link)), nil },
		func(m **Method) { links, *m = append(links, add(t, &t.Methods, *m, (*Method).link)), nil },
		func(w **Way) { links, *w = append(links, t.AddWay(*w)), nil },
	})
	if p.refs == nil {
		p.refs = map[*T]Ref{}
	}
	p.Values, p.Links = append(p.Values, flat), append(p.Links, links)
	p.refs[v] = Ref(len(p.Values))
	return p.refs[v]
}

// Link sets the pointers of a table that has been decoded.
func (t *Table) Link() {
	restore(t, &t.Streams, (*Stream).link)
	restore(t, &t.Layers, (*Layer).link)
	restore(t, &t.Methods, (*Method).link)
	restore(t, &t.Ways, (*Way).link)
}

func restore[T any](t *Table, p *pool[T], link func(*T, linker)) {
	for i, links := range p.Links {
		next := func() (r Ref) {
			r, links = links[0], links[1:]
			return r
		}
		link(&p.Values[i], linker{
			func(s **Stream) { *s = t.Streams.at(next()) },
			func(y **Layer) { *y = t.Layers.at(next()) },
			func(m **Method) { *m = t.Methods.at(next()) },
			func(w **Way) { *w = t.Ways.at(next()) },
		})
	}
}

// At returns a stream of a table that has been linked.
func (t *Table) At(r Ref) *Stream { return t.Streams.at(r) }

// WayAt is At for a way.
func (t *Table) WayAt(r Ref) *Way { return t.Ways.at(r) }

func (p *pool[T]) at(r Ref) *T {
	if r == 0 {
		return nil
	}
	return &p.Values[r-1]
}
