package stream

import "slices"

// A Layer is what a wrapper does on one side of a copy.
type Layer struct {
	Package  string // the import path that declares the type, if it is named
	TypeName string // its bare name there
	Basis    string // the bare name of the type that declares its Read or Write
	Module   string // the module that declares it, if that is another one
	Std      bool   // it belongs to the standard library

	Use     Use
	Why     string   // for Renews, Rarely and beyond: what it does, as in "sets a deadline"
	Unless  Occasion // for Rarely: when it does not
	Setting string   // for WhileUnset: the variable
	Effects Effects  // of its Read or Write
	Advice  string   // for a standard layer: how to do without it

	Renews     bool // it has the use of that name, whatever else it does
	Cancels    bool // it checks a context at each call
	Bounded    bool // it passes on only a part of its source, as a limit does
	Trims      bool // it Controls only in that it passes on a part of what it is given to write
	Mask       bool // it has no state, and only hides methods
	Adaptive   bool // its type was picked because the inner value has no Transfer method
	Positional bool // it has only a ReadAt or WriteAt, for the layer above it to call
	Reply      bool // it is a ResponseWriter
	Closer     bool // it has a Close method
	Meter      bool // zerocopy.MeterReader or zerocopy.MeterWriter makes it

	Transfer    *Method // its WriteTo as a source, its ReadFrom as a destination
	SyscallConn *Method
	OptIn       *Method // its ZeroCopySource as a source, its ZeroCopyDestination as a destination
}

// UseUnder returns the Use that matters to the opt-in method m. A layer whose field may hold one of
// several streams seems to send the bytes different ways, but not to a method that gives that field.
func (y *Layer) UseUnder(m *Method) Use {
	isPerReply := y.Use == Rarely && y.Unless == ForSomeReplies
	isByStream := y.Use == Prefixes || y.Use == Sometimes || isPerReply
	if m.Follows && isByStream {
		return Counts
	}
	return y.Use
}

// A Use is what a wrapper's Read or Write does with the bytes. Each one asks
// more than the one before.
type Use uint8

// The uses.
const (
	Forwards  Use = iota // only passes the call on
	Counts               // uses the count, or latches on first use
	Renews               // renews a deadline or a timer, or asks whether to stop; now and then will do
	Prefixes             // serves buffered bytes, then forwards
	Rarely               // needs the bytes, or waits, only at first or under a setting that may be off
	Sometimes            // needs the bytes on some branches only
	Controls             // sleeps, waits or flushes, at each call
	Needs                // reads or changes the bytes
	Unclear              // calls code that is out of sight
)

// Needed reports whether a kernel copy would defeat the wrapper's purpose.
func (u Use) Needed() bool { return u >= Sometimes }

// An Occasion is when a wrapper that [Rarely] needs the bytes only passes calls on.
type Occasion uint8

// The occasions.
const (
	WhileUnset     Occasion = iota + 1 // a setting is off
	AfterFirstCall                     // it needs only its first Read or Write
	ForSomeReplies                     // it is middleware that decides for each reply
)

// Effects is the state that a method changes.
type Effects struct {
	Counts   []string // variables that it adds to
	Latches  []string // variables that it sets to a constant
	Unread   []string // those of Counts and Latches that no code reads
	Tallies  []string // those of Counts that move by a constant, and so count no bytes
	Hooks    []string // variables that hold functions which it calls for their effect
	Removes  []string // keys that it deletes from a header
	Notifies bool     // it calls or stores something else, as a log or a progress bar does
}

// Has reports whether e has each change that other has.
func (e *Effects) Has(other Effects) bool {
	has := func(all, some []string) bool {
		return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
	}
	hasVariables := has(e.Counts, other.Counts) && has(e.Latches, other.Latches)
	hasCalls := has(e.Hooks, other.Hooks) && has(e.Removes, other.Removes)
	hasRest := e.Notifies || !other.Notifies
	return hasVariables && hasCalls && hasRest
}

// Add adds the effects in more to e.
func (e *Effects) Add(more Effects) {
	union := func(a, b []string) []string {
		all := slices.Concat(a, b) // nil if both are empty
		slices.Sort(all)
		return slices.Compact(all)
	}
	e.Counts, e.Latches = union(e.Counts, more.Counts), union(e.Latches, more.Latches)
	e.Unread, e.Tallies = union(e.Unread, more.Unread), union(e.Tallies, more.Tallies)
	e.Hooks, e.Removes = union(e.Hooks, more.Hooks), union(e.Removes, more.Removes)
	e.Notifies = e.Notifies || more.Notifies
}

// A Method is the body of a WriteTo, a ReadFrom, a SyscallConn, or a method that opts in to package zerocopy.
type Method struct {
	Branches []Branch
	Effects  Effects
	Site     Site
	Promoted bool   // it comes from an embedded field, and Read or Write does not
	Renews   bool   // it sets a deadline or a timer, or asks whether to stop
	IfInner  bool   // it exists only if the inner stream has it too
	Declines bool   // for an opt-in: it gives no stream on some paths
	Optional bool   // for an opt-in: it may decline for the whole of a copy that runs its course
	Follows  bool   // for an opt-in: it gives each stream that Read or Write may use, and they only pass the bytes on
	Waits    bool   // for an opt-in: the function that it returns sleeps, waits or flushes
	Unclear  string // why the body could not be followed, if so
	CutShort bool   // that is because of one of zcvet's bounds
}

// A Branch is a copy that a method makes when all its tests hold. Its streams
// may contain holes. In a SyscallConn, Src is the stream whose descriptor is
// returned. This method has two:
//
//	func (w *T) ReadFrom(r io.Reader) (int64, error) {
//		if from, ok := w.inner.(io.ReaderFrom); ok {
//			return from.ReadFrom(r) // when Wrapped has ReadFrom: ReadFrom, from Arg to Wrapped
//		}
//		return io.Copy(w.inner, r) // when it has not: IOCopy, from Arg to Wrapped
//	}
type Branch struct {
	When []Test
	Copy
	Site Site
}

// A Test is a type assertion on a hole.
type Test struct {
	Hole   *Stream
	Method string // asks for this method,
	Type   string // or else for exactly this type, as in Stream.Name
	Holds  bool
}

// Forwarding returns the Transfer method that only calls io.Copy on the inner stream.
func Forwarding(side Side) *Method {
	c := Between(side, &Stream{Kind: Wrapped}, &Stream{Kind: Arg})
	return &Method{Branches: []Branch{{Copy: c}}}
}
