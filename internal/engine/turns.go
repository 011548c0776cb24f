package engine

import "runtime"

// A driver may start every package at once. More passes than processors gain
// nothing, and each holds its SSA or its decision diagrams while it waits.
var turns = make(chan struct{}, runtime.GOMAXPROCS(0))

// takeTurn waits for a processor, and returns the function that gives it back.
func takeTurn() (done func()) {
	turns <- struct{}{}
	return func() { <-turns }
}
