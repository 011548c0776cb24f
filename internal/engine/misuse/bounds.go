package misuse

// The bounds on work. Past one, a check is unsure, and so silent.
const (
	maxDepth        = 4        // variables, functions or callers in one chase
	maxChains       = 16       // ways to reach one call
	maxFunction     = 32 << 10 // bytes of source in a declaration
	maxMentions     = 200      // of a variable that is followed
	maxSteps        = 3000     // on the paths from one result of a call
	maxPackageSteps = 200_000
)
