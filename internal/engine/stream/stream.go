// Package stream describes the two ends of a copy as plain data: a file or
// socket, and the wrappers that lie over it. The source of
//
//	io.CopyN(conn, &counter{file}, n)
//
// is a chain of three [Stream]s: the Limit that CopyN adds, a Wrapper whose [Layer] says that it
// counts, and a File. A [Copy] has such a chain on each side, and a [Sighting] adds where it happens.
package stream

// A Stream is an end, or a layer over another Stream. It is described for one
// [Side] of a copy, and never changes once it is built.
type Stream struct {
	Kind  Kind
	Name  string  // a type such as "*os.File"; for Unknown, why it is
	Type  string  // for a layer or Memory: the type with its import path, if it has one
	Inner *Stream // what a layer wraps; nil for an end
	Layer *Layer  // for Wrapper

	Made  Site // where the value is made
	PutOn Site // the expression in the analysed package that leads to Made, if any

	// Home is where the analysed module makes the value, or calls the dependency that does.
	Home Site
	// Entrance is the call in the analysed module that leads to Home, if that is in another of the user's modules.
	Entrance Site
	// Guessed says that the value graph has picked Home, among the calls of a dependency that it cannot tell apart.
	Guessed bool

	// Height counts the layers beneath, and stays as it is when one is taken
	// out. A Wrapped hole stands for the first part that lies more than its Height below the receiver.
	Height int

	Kinds    []Kind // for Open: what it may be, the likeliest first
	Open     bool   // the end is assumed, not proven
	Store    bool   // for Memory: the bytes are kept there, and no file or socket lies behind it
	Own      bool   // for Memory: it stands beneath a reader or writer that wraps no stream
	Served   bool   // the end is the connection of an HTTP server
	IsConn   bool   // for Open: it is a net.Conn
	Given    bool   // for Open: a caller supplies it, so it may also be any wrapper
	Called   bool   // for Given: the function has callers in sight, or can have them only in its own module
	Dynamic  bool   // for Unknown: a method of an interface returns it, and an importer may know which
	Small    bool   // a constant or a buffer's size bounds it below [SmallSize]
	Implicit bool   // the copying function adds this layer by itself
	CutShort bool   // for Unknown: one of zcvet's bounds was reached
	Internal bool   // no run leads from the analysed module to the layer, and no code there ever holds it
	Length   Length // for Response and Request
	Access   Access // for a file

	// Masked marks an end inside the standard library's private type, which
	// hides its WriteTo or ReadFrom. For Memory, it says that there is none.
	Masked bool
}

// SmallSize is the size below which a kernel copy gains too little to report.
const SmallSize = 64 << 10

// A Kind is the sort of a Stream.
type Kind uint8

// Ends, then layers, then the holes that stand in the body of a [Method].
const (
	Unknown    Kind = iota
	Memory          // has no descriptor that a copy could reach
	File            // a regular file
	AppendFile      // a file opened with O_APPEND
	Pipe            // an end of os.Pipe
	TCP
	Unix // a Unix stream socket
	Open // any of Kinds

	Limit    // an *io.LimitedReader
	Response // net/http's own HTTP/1 ResponseWriter, over its connection
	Request  // the body of an outgoing request, over its connection
	Wrapper  // whatever its Layer says

	Self     // the method's receiver
	Wrapped  // the receiver's Inner
	Arg      // the method's argument
	ArgInner // the R of an argument that is a Limit
)

// IsFile reports whether an end of this kind is an *os.File.
func (k Kind) IsFile() bool { return k == File || k == AppendFile || k == Pipe }

// IsSocket reports whether an end of this kind is a stream socket.
func (k Kind) IsSocket() bool { return k == TCP || k == Unix }

// A Length says whether an HTTP message has a Content-Length in time.
type Length uint8

// The states of a Content-Length.
const (
	LengthUnknown Length = iota
	LengthSet
	LengthMissing
)

// An Access says whether a file is open for writing.
type Access uint8

// The kinds of access. A file that is opened out of sight is taken to be read-only.
const (
	ReadOnly Access = iota
	Writable
	MaybeWritable
)

// A Side is one of the two roles in a copy.
type Side uint8

// The sides.
const (
	Source Side = iota
	Destination
)

// Basic names the method that passes this side's bytes through user space.
func (s Side) Basic() string { return [...]string{"Read", "Write"}[s] }

// Transfer names the method that io.Copy prefers on this side.
func (s Side) Transfer() string { return [...]string{"WriteTo", "ReadFrom"}[s] }

// OptIn names the method that package zerocopy asks for on this side.
func (s Side) OptIn() string { return [...]string{"ZeroCopySource", "ZeroCopyDestination"}[s] }

// SyscallConn names the method that gives a stream's descriptor, on either side.
const SyscallConn = "SyscallConn"

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

// End returns the stream beneath all layers.
func (s *Stream) End() *Stream {
	for s.Inner != nil {
		s = s.Inner
	}
	return s
}

// Find returns the outermost part of s that matches, or nil.
func (s *Stream) Find(match func(*Stream) bool) *Stream {
	for s != nil && !match(s) {
		s = s.Inner
	}
	return s
}

// HTTP returns the Response or Request in s, or nil.
func (s *Stream) HTTP() *Stream {
	return s.Find(func(s *Stream) bool { return s.Kind == Response || s.Kind == Request })
}

// Over returns a copy of the layer s that wraps inner.
func (s *Stream) Over(inner *Stream) *Stream {
	c := *s
	c.Inner = inner
	return &c
}

// Rebuild returns s with each part replaced by what edit returns, from the
// end outwards. edit gets the part as it was, and over its rebuilt Inner.
func (s *Stream) Rebuild(edit func(was, now *Stream) *Stream) *Stream {
	if s.Inner == nil {
		return edit(s, s)
	}
	return edit(s, s.Over(s.Inner.Rebuild(edit)))
}

// Limited returns s under the limit that io.CopyN adds.
func Limited(s *Stream) *Stream {
	return &Stream{Kind: Limit, Name: "*io.LimitedReader", Inner: s, Height: s.Height + 1, Implicit: true}
}
