// Package wrapper says what a value is as one end of a copy: which wrappers lie
// over which file or socket, and what each does with the bytes.
//
// A wrapper's name plays no part. Its Read or Write is run on a slice that stands
// for the caller's bytes, under a probe that notes where they go. Of
//
//	func (c *counter) Read(p []byte) (int, error) {
//		n, err := c.r.Read(p)
//		c.n += n
//		return n, err
//	}
//
// the probe sees that the bytes come from c.r, untouched, and that a variable is
// added to: a layer over c.r whose Use is Counts. Its WriteTo, ReadFrom and
// SyscallConn are run too, with holes for the argument and for the streams beneath.
//
// A wrapper that the value graph supplies is worked out once, by running the
// function that makes it, and kept as plain data in [Summaries].
//
// Read it in this order:
//
//	wrapper.go   from a value to its streams; std.go for the standard wrappers
//	probe.go     what is noted while a method runs
//	layer.go     from those notes to the streams beneath; use.go to the Layer over each
//	transfer.go  WriteTo, ReadFrom and SyscallConn; optin.go for package zerocopy's methods
//	summary.go   what the graph supplies; construction.go runs the makers
//
// The other files keep the number of stacks down: cover.go, choice.go and variant.go, and behaviour.go for a strict run.
package wrapper

import (
	"path"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/bound"
	"github.com/zcvet/zcvet/internal/engine/cond"
	"github.com/zcvet/zcvet/internal/engine/graph"
	"github.com/zcvet/zcvet/internal/engine/interp"
	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/known"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// What some work counts as, in steps.
const (
	probeCost = 60 // running one method
	layerCost = 10 // putting a wrapper over one stream
)

var (
	layersWhy   = bound.Reached("it has more than %d wrappers", bound.Layers)
	suppliedWhy = bound.Reached("it has more than %d wrappers that are made in separate places", bound.SuppliedDepth)
	stacksWhy   = bound.Reached("it can be more than %d stacks of wrappers", bound.Stacks)
	stepsWhy    = bound.Reached("describing it takes more than %d steps", bound.DescribeSteps)
	testsWhy    = bound.Reached("has more than %d type assertions or %d copies", bound.TypeTests, bound.Options)
)

// A Description is a stream, and the paths on which a value is that stream.
type Description struct {
	*stream.Stream
	When cond.Cond
	// Supplied says that the graph has supplied its end.
	Supplied bool
	// Unusual says that one of its wrappers is put on only in a case that seldom arises. See [interp.Values.IsUnusual].
	Unusual bool
	// Unscreened says that it is one of the graph's wrappers, and that the program's
	// tests of its type have not screened those. See [interp.Values.IsTypeTestOpen].
	Unscreened bool

	label *graph.Label   // that it comes from, in a summary
	atoms []*interp.Atom // behind each of its parts, from the end outwards; a lazy one stands for several
}

// top returns the atom behind the outermost part.
func (one Description) top() *interp.Atom { return one.atoms[len(one.atoms)-1] }

// A Describer describes the values of one run.
type Describer struct {
	*interp.Machine
	summaries *Summaries
	inRun     bool           // its machine runs a copy's slice, and not a wrapper's maker
	depth     int            // how many more wrappers the graph may supply
	bounded   bool           // that was too few
	wrappers  []*interp.Atom // those being described
	probe     *probe         // the innermost that is running
	loose     *loose         // set while it describes loosely
	thinned   bool           // some stacks stand for others
	overlong  []*interp.Atom // describing one ran out of steps, and so would describing what holds it
}

// blind is the depth at which the graph supplies nothing, not even an end.
const blind = -1

// Describer returns a Describer for the values of m.
func (s *Summaries) Describer(m *interp.Machine) *Describer {
	d := s.describer(m, bound.SuppliedDepth)
	d.inRun = true
	return d
}

func (s *Summaries) describer(m *interp.Machine, depth int) *Describer {
	return &Describer{Machine: m, summaries: s, depth: depth}
}

// Describe returns the streams that v can be on one side of a copy, on the present paths.
func (d *Describer) Describe(v interp.Value, side stream.Side) (all []Description) {
	finished := d.Aside(bound.DescribeSteps, func() { all = d.describe(v, side) })
	if !finished && d.Strict {
		all, finished = d.describeLoosely(v, side)
	}
	if !finished {
		if a := v.Only(); a != nil && a.Kind == interp.Box {
			d.overlong = append(d.overlong, a)
		}
		d.wrappers, d.probe = nil, nil
		return []Description{{Stream: tooLong, When: d.Path}}
	}
	if d.Strict && d.thinned {
		for i := range all {
			all[i].When = d.Path // those that it stands for may be on any path
		}
	}
	d.thinned = false
	return all
}

func (d *Describer) describe(v interp.Value, side stream.Side) (all []Description) {
	if v.Any(func(a *interp.Atom) bool { return slices.Contains(d.overlong, a) }) {
		d.GiveUp()
	}
	d.Each(v, func(a *interp.Atom) { all = append(all, d.atom(a, side)...) })
	before := len(all)
	all = d.summaries.thin(all)
	d.thinned = d.thinned || len(all) < before
	return all
}

// atom describes one of the things that a value can be.
func (d *Describer) atom(a *interp.Atom, side stream.Side) []Description {
	d.Spend()
	if hole := d.holeFor(a); hole != nil {
		return []Description{{Stream: hole, When: d.Path, atoms: []*interp.Atom{a}}}
	}
	switch {
	case isNil(a), d.isNilStdPointer(a), d.IsFolder(a): // no bytes would move
		return nil
	case slices.Contains(d.wrappers, a): // merged instances make it seem to wrap itself
		return nil
	case a.Kind == interp.Lazy:
		return d.supplied(a, side)
	case a.Kind == interp.Endpoint && a.End.Conn != nil:
		return d.message(a)
	case a.Kind == interp.Endpoint:
		s := d.end(a, side)
		s.Small = s.Kind == stream.File && side == stream.Source && d.Conds.Implies(d.Path, d.SmallFile)
		return d.leaf(s, a)
	case a.Kind != interp.Box:
		return d.leaf(unknown(a), a)
	case (a.Has("Readdir") || a.Has("ReadDir")) && d.IsAtRoot(a): // if name == "/" { return &listing{f} }
		return d.leaf(&stream.Stream{Name: `it is opened for the path "/", and so is most likely a folder`}, a)
	case len(d.wrappers) >= bound.Layers:
		return d.leaf(&stream.Stream{Name: layersWhy, CutShort: true}, a)
	}
	path := d.Path
	d.wrappers, d.Path = append(d.wrappers, a), d.WhereMade(a)
	defer func() { d.wrappers, d.Path = d.wrappers[:max(0, len(d.wrappers)-1)], path }()
	return d.concrete(a, side)
}

// holeFor returns the hole that a running probe has put in place of a, or nil.
func (d *Describer) holeFor(a *interp.Atom) *stream.Stream {
	for p := d.probe; p != nil; p = p.outer {
		if hole := p.holes[a]; hole != nil {
			return hole
		}
	}
	return nil
}

// isNilStdPointer reports whether a is an interface that holds something like a nil *os.File.
func (d *Describer) isNilStdPointer(a *interp.Atom) bool {
	holdsNil := a.Kind == interp.Box && a.Inner == d.Zero
	return holdsNil && a.Type.Std && a.Type.Class == ir.Pointer
}

// leaf describes a as the end s.
func (d *Describer) leaf(s *stream.Stream, a *interp.Atom) []Description {
	d.place(s, a)
	return []Description{{Stream: s, When: d.Path, atoms: []*interp.Atom{a}}}
}

// concrete describes a value of a known type that is neither a file nor a socket.
func (d *Describer) concrete(a *interp.Atom, side stream.Side) []Description {
	t, k := a.Type, known.Types[a.Type.ID]
	basic := t.Method(side.Basic())
	isPromoted := basic != nil && len(basic.Path) > 0 // as in a bufio.ReadWriter
	switch {
	case t.ID == known.LimitedReader, k != nil && k.Layer != nil:
		return d.std(a, k, side)
	case t.Std && !isPromoted:
		s := &stream.Stream{Kind: stream.Memory, Name: d.typeName(t), Type: t.ID}
		s.Store, s.Masked = known.IsStore(t), !a.Has(side.Transfer())
		return d.leaf(s, a)
	case !t.Listed:
		return d.leaf(&stream.Stream{Name: "the methods of " + d.typeName(t) + " are out of sight"}, a)
	}
	if same := d.summaries.byType(t, side); same != nil {
		all := d.leaf(new(*same), a)
		if same.Inner != nil {
			all[0].atoms = []*interp.Atom{d.Anything, a} // one for each part
		}
		return all
	}
	if d.loose != nil {
		return d.declaredOnce(a, side)
	}
	return d.declared(a, side)
}

func unknown(a *interp.Atom) *stream.Stream {
	if a.Why == "" {
		return &stream.Stream{Name: "it comes from code that zcvet does not follow"}
	}
	return &stream.Stream{Name: a.Why, CutShort: a.CutShort, Dynamic: a.Dynamic}
}

// supplied describes the labels of a lazy atom.
func (d *Describer) supplied(a *interp.Atom, side stream.Side) (all []Description) {
	atoms := []*interp.Atom{a}
	if d.depth == blind {
		return []Description{{Stream: unknown(a), When: d.Path, atoms: atoms}}
	}
	c := d.choiceOf(a, side)
	found := d.summaries.among(c, d.depth)
	d.bounded = d.bounded || found.bounded
	isUnusual, isUnscreened := d.IsUnusual(a), d.IsTypeTestOpen(a)
	for _, one := range found.streams {
		when := d.Conds.And(d.Path, d.Is(a, one.label))
		if when == cond.Never {
			continue // a type assertion has ruled it out
		}
		here := Description{Stream: one.Stream, When: when, Supplied: true, Unusual: one.Unusual, atoms: atoms}
		if one.Inner != nil { // a bare end is never at fault
			here.Unusual, here.Unscreened = here.Unusual || isUnusual, isUnscreened
		}
		all = append(all, here)
	}
	if slices.ContainsFunc(c.labels, func(l *graph.Label) bool { return l.Kind == graph.Top }) {
		all = append(all, Description{Stream: unknown(a), When: d.Path, atoms: atoms})
	}
	return all
}

// place sets where s, which is a, is made.
func (d *Describer) place(s *stream.Stream, a *interp.Atom) {
	s.Made, s.PutOn = a.Made.Site(), d.Local(a.Origin).Site()
	if s.Kind >= stream.Limit {
		home := d.summaries.home(a.Origin)
		s.Home, s.Entrance = home.Site(), d.Entrance(home, a.Via).Site()
		isDependencys := a.Made.IsValid() && !d.IsNear(a.Made.Unit())
		isSeenOnTheWay := d.inRun && a.Via != nil // the copy's own run has made the call that leads to it
		s.Guessed = isDependencys && !isSeenOnTheWay
	}
}

// typeName returns a type's name as the package that makes it would write it.
func (d *Describer) typeName(t *ir.Type) string {
	if t.Decl.Pkg == d.Own.Path {
		return strings.Replace(t.Name, d.Own.Name+".", "", 1)
	}
	if k := known.Types[t.ID]; k != nil {
		return k.Name
	}
	if dir, name := path.Split(t.Decl.Pkg); !t.Std && dir != "" && known.IsStdName(name) {
		return strings.Replace(t.Name, name+".", path.Base(dir)+"/"+name+".", 1) // not the standard package of that name
	}
	return t.Name
}

// end describes a file or a socket, or an open end that is assumed to be one.
func (d *Describer) end(a *interp.Atom, side stream.Side) *stream.Stream {
	e := a.End
	switch {
	case e.Kind == stream.Unknown:
		return &stream.Stream{Name: e.Name}
	case e.Regular && side == stream.Source:
		return &stream.Stream{Kind: stream.File, Name: a.Type.Name, Access: e.Access}
	case e.Kind != stream.Open:
		return &stream.Stream{Kind: e.Kind, Name: a.Type.Name, Served: e.Served, Access: e.Access}
	}
	s := &stream.Stream{Kind: stream.Open, Name: e.Name, Open: true, Given: a.Given, Served: e.Served, Kinds: d.KindsHere(a)}
	if fn := a.Made.Func; a.Given && fn != nil {
		s.Called = d.Graph.HasCaller(fn) || slices.Contains(strings.Split(fn.Unit().Path, "/"), "internal")
	}
	s.IsConn = !slices.ContainsFunc(e.Kinds, stream.Kind.IsFile)
	if len(s.Kinds) == 0 || s.Kinds[0] != e.Kinds[0] {
		return &stream.Stream{Name: "a type assertion has ruled out what it most likely is"}
	}
	return s
}

// message describes a response or the body of a request. Its length is for the copy to fill in.
func (d *Describer) message(a *interp.Atom) (all []Description) {
	name := a.Type.Name
	if a.End.Kind == stream.Request {
		name = "the request"
	}
	for _, conn := range d.describe(a.End.Conn, stream.Destination) {
		if conn.Find(func(s *stream.Stream) bool { return s.Type == known.TLSConn }) != nil {
			// TLS is no wrapper to blame: the server is meant to have it.
			conn.Stream = &stream.Stream{Kind: stream.Memory, Name: "a TLS connection", Masked: true, Served: true}
			conn.atoms = conn.atoms[:1]
		}
		all = append(all, d.over(conn, a, &stream.Stream{Kind: a.End.Kind, Name: name, Open: a.End.Assumed}))
	}
	return all
}

// over returns the description of the layer s, which is a, over inner.
func (d *Describer) over(inner Description, a *interp.Atom, s *stream.Stream) Description {
	d.SpendMany(layerCost)
	s.Inner, s.Height, s.Type = inner.Stream, inner.Height+1, a.Type.ID
	d.place(s, a)
	unusual := inner.Unusual || s.Kind == stream.Wrapper && d.IsUnusual(a)
	atoms := append(slices.Clip(inner.atoms), a)
	return Description{Stream: s, When: inner.When, Supplied: inner.Supplied, Unusual: unusual, atoms: atoms}
}
