package check

import (
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Finding is one cause, at one place in the analysed package.
type Finding struct {
	Check   Name
	At      stream.Site
	Message string // stands alone
	Advice  string // a clause on what to do by hand, for when there is no fix
	Related []Note
	Wrapper *stream.Stream // the layer at fault, if one is
	Key     string         // tells apart the causes of one check at one place, in every package that sees them

	// Evidence holds each copy that the cause spoils, for Hidden and Loop.
	// The message is about the first.
	Evidence []Evidence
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
