package check

import "github.com/zcvet/zcvet/internal/engine/stream"

// Ignores knows the //zcvet:ignore directives in sight. Each method reports whether
// one accepts findings of a check; for AnyCheck, only one that names no check does.
type Ignores interface {
	// At looks on the line of a site. A generated file counts as ignored.
	At(Name, stream.Site) bool
	// OnType looks at the declaration of a wrapper's type.
	OnType(Name, *stream.Layer) bool
}

// AnyCheck stands for all checks at once.
const AnyCheck Name = ""

// isAccepted reports whether a directive accepts the finding f, as the copy e shows it.
// That may stand at the finding, at the copy, on the way of the wrapper or on its type.
// It asks every place even after a yes, since that is how a directive is known to be in use.
func (c *checker) isAccepted(f Finding, e Evidence) bool {
	accepted := false
	if e.Sighting != nil {
		f.Evidence = []Evidence{e}
	}
	if f.OnlyRenews() {
		asNeeded := f
		asNeeded.Check = Needed
		accepted = c.isAccepted(asNeeded, e)
	}
	at := func(check Name, sites ...stream.Site) {
		for _, site := range sites {
			accepted = site.IsValid() && c.Ignores.At(check, site) || accepted
		}
	}
	wrapper := func(check Name, w *stream.Stream) {
		at(check, w.PutOn, w.Entrance, w.Home)
		accepted = w.Layer != nil && c.Ignores.OnType(check, w.Layer) || accepted
	}

	at(f.Check, f.At)
	if f.Check == Require {
		return accepted // a loss that is accepted in general still breaks a pin
	}
	if f.Wrapper != nil {
		wrapper(f.Check, f.Wrapper)
	}
	if e.Sighting == nil {
		return accepted
	}
	at(f.Check, e.At, e.Home)
	if f.Wrapper == nil {
		at(f.Check, e.Entrance)
	}
	// A call into another package stands for the copy if it leads to no other function's.
	// Else it may wire up a whole server, and accepts only what is wrong with a copy itself.
	if !c.leadsToMany[e.Local] || f.Wrapper == nil || f.Check == Upstream {
		at(f.Check, e.Local)
	}
	// Where one blocker is accepted outright, mending the others gains nothing.
	if e.Loss != nil {
		for _, b := range e.Loss.Blockers {
			wrapper(AnyCheck, b.Layer)
		}
	}
	return accepted
}

// callsToMany returns the calls in the package that lead to the copies of several functions.
func callsToMany(sightings []*stream.Sighting) map[stream.Site]bool {
	first, many := map[stream.Site]stream.Site{}, map[stream.Site]bool{}
	for _, s := range sightings {
		if at, ok := first[s.Local]; !ok {
			first[s.Local] = s.Home
		} else if at.Package != s.Home.Package || at.Func != s.Home.Func {
			many[s.Local] = true
		}
	}
	return many
}
