package check

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A copy that takes a wrapper's WriteTo, ReadFrom or SyscallConn never calls its Read or Write. This
// file compares what the two do, and words the difference as a clause: "the bytes are not counted in n".

// LeavesUndone reports whether a copy that takes skip misses some work of the wrapper's Read or Write.
func LeavesUndone(skip dispatch.Skip) bool { return skipped(skip) != "" }

// visiblySkipped is skipped, but for the variables that no code reads. A fix keeps even those, since a test may read them.
func visiblySkipped(skip dispatch.Skip) string {
	return skipped(withEffects(skip, func(e *stream.Effects) {
		e.Counts, e.Latches = missing(e.Counts, e.Unread), missing(e.Latches, e.Unread)
	}))
}

// withEffects returns skip for a copy of its wrapper, with the effects as edit leaves them.
func withEffects(skip dispatch.Skip, edit func(*stream.Effects)) dispatch.Skip {
	w, layer := *skip.Wrapper, *skip.Wrapper.Layer
	edit(&layer.Effects)
	w.Layer, skip.Wrapper = &layer, &w
	return skip
}

// skipped says what is left undone when a copy takes skip, or returns "".
func skipped(skip dispatch.Skip) string {
	switch {
	case skip.Wrapper.Layer.Std:
		return "" // the standard library's methods agree with each other
	case skip.Name == skip.Side.OptIn():
		return skippedByOptIn(skip)
	case isDeclared(skip):
		return skippedByAuthor(skip)
	}
	return skippedByAccident(skip)
}

// isDeclared reports whether the wrapper's author wrote the WriteTo or ReadFrom that is used.
func isDeclared(skip dispatch.Skip) bool { return !skip.Method.Promoted && !givesDescriptor(skip) }

func givesDescriptor(skip dispatch.Skip) bool { return skip.Name == stream.SyscallConn }

// isIdle reports whether a method does nothing beside its copy, and so cannot be doing the wrapper's work in another way.
func isIdle(m *stream.Method) bool {
	return len(m.Effects.Counts) == 0 && len(m.Effects.Latches) == 0 && !m.Effects.Notifies
}

// skippedByAccident is skipped for a promoted method or a SyscallConn. Nobody wrote
// those for a copy, so any work of the wrapper's is lost. It names the gravest.
func skippedByAccident(skip dispatch.Skip) string {
	layer, m := skip.Wrapper.Layer, skip.Method
	has, does := layer.Effects, m.Effects
	variables := describeVariables(missing(has.Counts, does.Counts), missing(has.Latches, does.Latches))
	worksAtEachCall := layer.Use == stream.Renews || stream.Rarely <= layer.Use && layer.Use <= stream.Needs
	switch {
	case skip.Past != nil && isIdle(m):
		return "the bytes never pass through the " + skip.Past.Name + " beneath it"
	case worksAtEachCall:
		return "it never " + asFact(layer.Why)
	case layer.Use == stream.Prefixes && isIdle(m) && !slices.ContainsFunc(m.Branches, isBuffered):
		return "the bytes that it has buffered are left out"
	case layer.Bounded && isIdle(m):
		return "its limit is not kept"
	case variables != "":
		return variables
	case has.Notifies && isIdle(m):
		return "what it records of each call is left out"
	}
	return describeRemovals(missing(has.Removes, does.Removes))
}

// asFact rewords what a layer may do, to follow "it never" or "it no longer".
func asFact(why string) string { return strings.Replace(why, "may wait", "waits", 1) }

// skippedByAuthor is skipped for a WriteTo or ReadFrom that the wrapper declares.
// Its author may do the work in another way, so only leaving it out is a fault.
func skippedByAuthor(skip dispatch.Skip) string {
	layer, m := skip.Wrapper.Layer, skip.Method
	inOneCall := slices.ContainsFunc(m.Branches, isUnsliced)
	if layer.Cancels && isIdle(m) && inOneCall {
		return "a copy that has begun cannot be cancelled"
	}
	if variables := variablesLeftByAuthor(skip); variables != "" {
		return variables
	}
	// With a second way to copy, the method has a test for when the first will do:
	//
	//	if w.onWrite != nil { return io.Copy(writerOnly{w}, r) }
	//	return io.Copy(w.inner, r)
	hasLoop := slices.ContainsFunc(m.Branches, func(b stream.Branch) bool { return b.Op == stream.Loop })
	if hasLoop || copiesViaSelf(skip) {
		return ""
	}
	if removes := missing(layer.Effects.Removes, m.Effects.Removes); len(removes) > 0 {
		return describeRemovals(removes)
	}
	// A type that only adds the method to another is picked by code that may have looked at the hooks.
	isVariant := layer.Basis != layer.TypeName
	if isVariant || m.Effects.Notifies {
		return ""
	}
	renewsDeadline := layer.Use == stream.Renews && !layer.Cancels
	if renewsDeadline && !m.Renews && inOneCall {
		return "during a copy it never " + layer.Why
	}
	if hooks := missing(layer.Effects.Hooks, m.Effects.Hooks); len(hooks) > 0 {
		return "it never calls " + strings.Join(hooks, " or ")
	}
	return ""
}

// variablesLeftByAuthor names the variables that Read or Write changes, if the declared method changes none of their kind.
func variablesLeftByAuthor(skip dispatch.Skip) string {
	has, does := skip.Wrapper.Layer.Effects, skip.Method.Effects
	if does.Notifies {
		return "" // what it calls may see to them
	}
	var counts, latches []string
	if len(does.Counts) == 0 {
		counts = has.Counts
	}
	// Only on a reply is a latch known to matter: it says that the header has gone.
	isReply := skip.Wrapper.HTTP() != nil
	if isReply && len(does.Latches) == 0 && !copiesViaSelf(skip) {
		latches = has.Latches
	}
	return describeVariables(counts, latches)
}

// copiesViaSelf reports whether some path of the method copies through the wrapper's own Read or Write.
func copiesViaSelf(skip dispatch.Skip) bool {
	return slices.ContainsFunc(skip.Method.Branches, func(b stream.Branch) bool { return b.On(skip.Side).End().Kind == stream.Self })
}

// isUnsliced reports whether a branch hands the whole stream to one call that goes round the wrapper.
func isUnsliced(b stream.Branch) bool {
	isBare := b.Src.Inner == nil && b.Dst.Inner == nil // a slice would have a limit
	goesRound := b.Src.Kind == stream.Wrapped || b.Dst.Kind == stream.Wrapped
	return b.Op != stream.Loop && isBare && goesRound
}

// isBuffered reports whether a branch reads from a stream that the wrapper's own Read would.
func isBuffered(b stream.Branch) bool {
	return b.Src.Layer != nil && b.Src.Layer.Use == stream.Prefixes
}

func describeVariables(counts, latches []string) string {
	var undone []string
	if len(counts) > 0 {
		undone = append(undone, "the bytes are not counted in "+strings.Join(counts, " or "))
	}
	if len(latches) > 0 {
		undone = append(undone, strings.Join(latches, " and ")+" is not set")
	}
	return strings.Join(undone, " and ")
}

func describeRemovals(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return "the header keeps its " + strings.Join(keys, " and ")
}

// missing returns the names in want that are not in have.
func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(name string) bool { return slices.Contains(have, name) })
}
