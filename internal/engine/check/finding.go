package check

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Finding is one cause, at one place in the analysed package.
type Finding struct {
	Check   Name
	At      stream.Site
	Message string   // stands alone, in at most [MaxMessage] characters
	Remarks []string // what else there is to say about this place
	Advice  string   // a clause on what to do by hand, for when there is no fix
	Related []Note
	Wrapper *stream.Stream // the layer at fault, if one is
	Key     string         // tells apart the causes of one check at one place, in every package that sees them

	// Correction is an edit that mends a fault in behaviour, and so changes what the program does.
	Correction *Correction

	// Directions says on which sides of its copies the wrapper is at fault.
	Directions Directions

	// Evidence holds each copy that the cause spoils, in both directions.
	// The message is about the first.
	Evidence []Evidence
}

// OnlyRenews reports whether f blames a wrapper or loop that renews a deadline or asks a context.
// Whatever accepts the check needed there accepts f too, since users have stored it under that name.
func (f *Finding) OnlyRenews() bool {
	if f.Check == Loop {
		return slices.ContainsFunc(f.Evidence, func(e Evidence) bool { return e.Pump.Use == stream.Renews })
	}
	if f.Check != Hidden || f.Wrapper == nil {
		return false
	}
	return f.Wrapper.Layer != nil && f.Wrapper.Layer.Renews
}

// Directions is a set of the sides of a copy.
type Directions uint8

// The directions.
const (
	Reading Directions = 1 << stream.Source
	Writing Directions = 1 << stream.Destination
)

func direction(side stream.Side) Directions { return 1 << side }

// addDirection adds what another finding says about the same wrapper, if that is about its other side.
func (f *Finding) addDirection(other Finding) {
	if other.Directions&^f.Directions == 0 {
		return
	}
	f.Directions |= other.Directions
	f.Remarks = append(f.Remarks, "in the other direction, "+other.Message)
	if other.Advice != f.Advice {
		f.Advice += "; in the other direction, " + other.Advice
	}
}

// A Correction is the edits that mend a finding.
type Correction struct {
	Title string
	Edits []Edit
}

// An Edit replaces the text of a site.
type Edit struct {
	At   stream.Site
	Text string
}

// A Note points to a place on the way from the wrapper to the copy.
type Note struct {
	At      stream.Site
	Message string
}

// Evidence is a copy that a finding's cause spoils.
type Evidence struct {
	*stream.Sighting
	Loss    *dispatch.Loss
	Blocker dispatch.Blocker // the one that the finding is about; zero for Loop
}

// A line is a site without its columns, which is as much as a directive stands on.
type line struct {
	file   string
	number int
}

func lineOf(at stream.Site) line { return line{at.File, at.Line} }
