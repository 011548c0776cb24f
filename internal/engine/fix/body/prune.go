package body

import "slices"

// prune returns the lines that are needed, or that set what those read, or what is live at their end. It adds to live all that they read.
//
//	rate := c.rate()    // goes
//	size := int64(n)    // stays, for the next line
//	c.total += size     // is needed
func prune(lines []line, live places) (kept []line) {
	// The work runs again and again, so a line may need one that follows it.
	for size := -1; size != len(live); {
		size = len(live)
		kept = sift(lines, live, false)
	}
	return kept
}

// sift makes one pass from the last line to the first. followed says that code which is kept comes after their block.
func sift(lines []line, live places, followed bool) (kept []line) {
	for _, l := range slices.Backward(lines) {
		more := followed || slices.ContainsFunc(kept, func(l line) bool { return l.kind != unlocks })
		keep := l.needed || l.writes.Meets(live)
		switch l.kind {
		case condition:
			l.then, l.otherwise = sift(l.then, live, more), sift(l.otherwise, live, more)
			keep = l.needed || len(l.then)+len(l.otherwise) > 0
		case returns:
			keep = more
		case unlocks, unlocksLater: // its Lock decides for both
			kept = slices.Insert(kept, 0, l)
			continue
		case locks:
			keep = !guardsNothing(l, kept, followed)
			if !keep {
				kept = kept[1:]
			}
		case limits:
			keep = !slices.ContainsFunc(kept, func(later line) bool { return later.room == l.room })
		case awaits:
			l.kind = condition
		case statement:
		}
		if keep {
			kept = slices.Insert(kept, 0, l)
			live.Add(l.reads)
		}
	}
	return kept
}

// guardsNothing reports whether a lock is released before any line of the rest runs.
func guardsNothing(lock line, rest []line, followed bool) bool {
	if len(rest) == 0 || rest[0].mutex != lock.mutex {
		return false
	}
	isLast := len(rest) == 1 && !followed
	return rest[0].kind == unlocks || rest[0].kind == unlocksLater && isLast
}
