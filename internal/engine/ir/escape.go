package ir

// An Escape says how far a value gets into code that summaries leave out.
type Escape uint8

// The degrees of escape. Each allows all that the one before does.
const (
	// Private values are used only by the instructions of summaries.
	Private Escape = iota
	// Shared values may be kept, and handed to any function of the program at any time.
	Shared
	// Reflected values may also have their exported fields and their elements set by reflection.
	Reflected
	// Unsafe values may have any part set, through an unsafe.Pointer.
	Unsafe
)

// EscapeOf returns how far the value of a register escapes.
func (f *Func) EscapeOf(r Reg) Escape {
	if int(r) < len(f.Escapes) {
		return f.Escapes[r]
	}
	return Private
}

// A Mutability says how a field may change once its struct has been made.
type Mutability uint8

// The ways in which a field may change.
const (
	Assigned Mutability = iota // by an assignment to it, or through its address
	Replaced                   // also by an assignment to the whole struct
	Final                      // never
)

// An IntRange is the number of bits of an integer type, negated if it is unsigned. Zero is for any other type.
type IntRange int32

// Holds reports whether n is a value of the type.
func (r IntRange) Holds(n int64) bool {
	switch {
	case r == 0 || r == 64:
		return true
	case r < 0:
		return n >= 0 && n>>-r == 0
	}
	return n>>(r-1) == n>>63
}
