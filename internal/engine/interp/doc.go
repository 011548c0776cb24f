// Package interp runs summaries, to find out which values really meet. It is an abstract interpreter.
//
// # Values and paths
//
// All paths of a call run together. Each block is visited once, under [Values.Path]: the
// condition on which it is reached. A [Value] is a choice of atoms, each under the
// condition on which it is that [Atom], so in
//
//	var r io.Reader = f
//	if count { r = &counter{r} }
//	if !count { io.Copy(conn, r) }
//
// r is {count: *counter, ¬count: f}, and the copy, which runs under ¬count, sees
// only f. The same conditions keep a source and a destination paired through
// fields and calls, and let a type assertion decide a branch. A test that the run
// cannot compute gets a fresh Boolean variable, and so goes both ways.
//
// # What lies outside a run
//
// A run covers a part of the program. Whatever comes from outside that part, or
// grows too large to keep, is widened to a lazy atom: the value graph's answer for
// that register. So a bound costs precision, and never loses a value.
//
// # Three ways to run
//
// An ordinary run looks for one path that loses a kernel copy. It takes errors not to happen,
// and code that it does not follow to leave streams where they are (load.go, havoc.go, loop.go).
//
// A strict run must show that no path does. It follows errors and panics, and what other
// code can reach may hold anything (strict.go, escape.go, fixpoint.go, failure.go).
//
// Within either, a [Watcher] may run one method of a wrapper to see what it does with the
// bytes. Its stores are undone afterwards, and the [Host] hears nothing of it (undo.go, steady.go).
//
// # Where to start
//
// exec.go runs blocks and instructions. call.go finds the callee of a call, and enter.go runs its
// summary. models.go stands in for the standard library. The Host chooses which calls to follow,
// and has the models of copies and of HTTP.
//
// A [Machine] is built in layers, each of which embeds the one before and knows
// nothing of those after: [Stack], [Budget], [Values], [Heap] and [Library].
package interp
