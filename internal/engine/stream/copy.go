package stream

import (
	"fmt"
	"iter"
	"path/filepath"
)

// A Copy is one call that moves bytes from Src to Dst.
type Copy struct {
	Op       Op
	Dst, Src *Stream
}

// An Op is the way in which a copy starts.
type Op uint8

// The ways to start a copy.
const (
	IOCopy   Op = iota // io.Copy, and all that builds on it
	ReadFrom           // Dst.ReadFrom(Src)
	WriteTo            // Src.WriteTo(Dst)
	Loop               // Read and Write calls in a loop
	ZeroCopy           // zerocopy.Copy, and all that builds on it
	Move               // a loop that calls zerocopy.Move
)

// Between returns the io.Copy that has own on the given side, and other on the other.
func Between(side Side, own, other *Stream) Copy {
	if side == Source {
		return Copy{Src: own, Dst: other}
	}
	return Copy{Src: other, Dst: own}
}

// On returns the stream on one side of the copy.
func (c Copy) On(side Side) *Stream {
	if side == Source {
		return c.Src
	}
	return c.Dst
}

// Small reports whether the copy is bounded below [SmallSize].
func (c Copy) Small() bool { return c.Src.Find(func(s *Stream) bool { return s.Small }) != nil }

// Rebuild applies [Stream.Rebuild] to both sides.
func (c Copy) Rebuild(edit func(was, now *Stream) *Stream) Copy {
	return Copy{c.Op, c.Dst.Rebuild(edit), c.Src.Rebuild(edit)}
}

// A Sighting is a copy as one path through the program reaches it.
type Sighting struct {
	Copy
	Call   string // the function that copies, such as "http.ServeContent"
	At     Site   // where it is called, in any package
	Module string // the module of At, if that is another one

	Home    Site    // the last call on the way that is in the analysed module
	Local   Site    // the last call on the way that is in the analysed package
	Callers *Way    // the calls in the analysed package that lead to Local
	Callee  Func    // the function of another package that Home calls, if any
	Handed  bool    // Home passes a name or a value that can lead to a file
	Args    [2]Site // by Side: the argument of Local that brings each end, if one does

	Entrance Site // as for a [Stream]

	Serves     bool // it is made by a file server, which sets the length by itself
	Posts      bool // it is an upload that has no request to set a length on
	OwnBuffer  bool // it is io.CopyBuffer
	InTransfer bool // it is made by a WriteTo or ReadFrom method
	Trial      bool // it comes from running a function on its own, only for its //zcvet:require
	Required   []Requirement

	// Strict says that a strict run has seen it: the ends are not shown to meet, but no exact steps keep them apart.
	Strict bool
	// Open says that the run began with what a caller out of sight may pass.
	Open bool
	// Superseded says that it is cut short at a bound, and that the strict runs show all that it stands for.
	Superseded bool

	// Undecided says that the graph lets these ends meet here, and no run confirms or refutes it.
	Undecided bool
	// Pump is what a Loop does besides copying. It is Bounded if it stops after some number
	// of bytes, and Positional if it uses ReadAt or WriteAt.
	Pump Layer
}

// A Way is a chain of calls, from the innermost. Copies share the part that they have in common.
type Way struct {
	At Site
	Up *Way
}

// Sites returns the calls, innermost first.
func (w *Way) Sites() iter.Seq[Site] {
	return func(yield func(Site) bool) {
		for call := w; call != nil && yield(call.At); {
			call = call.Up
		}
	}
}

// A Func names a function of another package.
type Func struct {
	Package, Name string
	Display       string // as in "gin.Context.File"
	Foreign       bool   // it is in another module
}

// A Requirement is a //zcvet:require that covers a copy.
type Requirement struct {
	Directive Site
	Blame     Site // the call in the analysed package that enters the covered function, if any
}

// An Escape is a wrapped stream that leaves for code out of sight.
type Escape struct {
	Side   Side
	Stream *Stream
	Served bool // it has the methods of a file that a file server opens
	At     Site
}

// A Site is a range of source text. The zero Site is nowhere.
type Site struct {
	Package      string
	Func         string // the declaration around it, such as "Server.serve"
	File         string // as people see it, after any //line comment
	Line, Column int
	Source       int // the index of the parsed file in its package
	Offset, End  int // in bytes of that file
}

// IsValid reports whether s is somewhere.
func (s Site) IsValid() bool { return s.File != "" }

// String returns the short form that messages use, such as "files.go:41".
func (s Site) String() string { return fmt.Sprintf("%s:%d", filepath.Base(s.File), s.Line) }
