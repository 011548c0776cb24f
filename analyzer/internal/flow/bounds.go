package flow

import (
	"fmt"
	"strings"
)

// The bounds. They are counts, so that results never depend on the machine.
const (
	maxOptions   = 32 // what one value can be
	maxElements  = 64 // of one container
	maxRounds    = 24 // of one loop
	maxDepth     = 64 // of calls
	maxRecursion = 3  // of one function
	maxLayers    = 12 // of wrappers on one end
	maxTests     = 6  // type assertions in one WriteTo or ReadFrom
	maxPathDepth = 12 // of the branches on a path, after which early returns are passed over
	maxTestDepth = 10 // of the branches that one test is tied to, after which it is tied to none
	maxRoots     = 6  // entry points that are run for one function that stores a field
	maxBorrowed  = 2  // wrappers from different entry points in one stack
	maxNesting   = 6  // of lookups of fields that need other lookups
)

// Why a value is unknown past each bound, here and in steps.go.
var (
	optionsWhy   = past("it can be more than %d different things", maxOptions)
	elementsWhy  = past("it lies among more than %d elements", maxElements)
	depthWhy     = past("it lies more than %d calls deep", maxDepth)
	recursionWhy = past("it recurses more than %d times", maxRecursion)
	layersWhy    = past("it has more than %d wrappers", maxLayers)
	testsWhy     = past("has more than %d type assertions or %d copies", maxTests, maxOptions)
	storersWhy   = past("its field is set from more places than one lookup visits")
	nestingWhy   = past("finding its field needs more than %d other fields in a row", maxNesting)

	runWhy    = past("following it takes more steps than its entry point has")
	frameWhy  = past("following it takes more steps than one call has")
	errandWhy = past("following it takes more than %d steps in another module", errandSteps)
	cycleWhy  = past("it recurses after more than %d steps", cycleSteps)
)

const boundSuffix = ", which is zcvet's bound"

func past(format string, bounds ...any) string { return fmt.Sprintf(format, bounds...) + boundSuffix }

func namesBound(why string) bool { return strings.HasSuffix(why, boundSuffix) }
