package check

import "github.com/zcvet/zcvet/internal/engine/dispatch"

// LeavesUndone reports whether a copy that takes skip misses some work of the wrapper's Read or Write.
func LeavesUndone(skip dispatch.Skip) bool { return skipped(skip) != "" }
