package known

// A Model is a kind of behaviour.
type Model uint8

// The models.
const (
	_ Model = iota

	Copy       // io.Copy
	CopyN      // io.CopyN
	CopyBuffer // io.CopyBuffer
	ReadFull   // reads from argument 0 into argument 1

	OpenFile  // opens the path Arg
	OpenFlags // opens the path Arg, with flags after it, of which summaries keep O_APPEND and the AccessMode
	AnyFile   // returns an *os.File that may be anything
	OSPipe    // os.Pipe
	PipeEnd   // returns one end of an os.Pipe
	Dial      // connects on the network Arg
	Listen    // listens on the network Arg
	Accept    // accepts from a listener of the standard library
	Value     // returns a Type that has no inner stream

	Wrap      // returns a Type around Arg
	Limit     // returns a Type around argument 0, of the length Arg
	Join      // returns a Type around the elements of argument 0
	Tee       // io.TeeReader
	ReadWrite // bufio.NewReadWriter
	Reset     // sets the receiver's inner stream
	Unwrap    // returns the receiver's inner stream
	Buffered  // returns a count that is small
	Identity  // returns Arg, or something that behaves the same
	OpenIn    // opens a file in the receiver's inner file system, and wraps it in a Type

	Put          // stores the argument Arg in the receiver, under the key before it if there is one
	Get          // returns what Put stored, under the key Arg if that is not 0
	WithValue    // context.WithValue
	ContextValue // the Value method of what that returns
	Stat         // returns the FileInfo of the file or path Arg
	IsDir        // tests a file's mode
	IsRegular    // tests a file's mode
	Format       // returns a string that starts as its format does
	Iterate      // returns an iterator over a slice; Arg is the number of values that it yields
	Backward     // slices.Backward
	Exit         // never returns

	Struct     // returns a new struct, whose field Type holds Arg if that is set
	RunCommand // copies an exec.Cmd's Stdin to a pipe
	CopyFS     // copies each file of the fs.FS Arg to a new file

	ServeContent // sends the content Arg
	ServeFile    // sends a file by its name
	ServeFileFS  // sends a file from the fs.FS Arg
	FileServer   // returns a handler for the http.FileSystem Arg
	FileServerFS // returns a handler for the fs.FS Arg
	Buffering    // returns a handler that holds the reply of Arg in memory
	Strip        // http.StripPrefix
	CallHandler  // HandlerFunc.ServeHTTP
	Serve        // serves the handler Arg on TCP
	ServeOn      // serves the handler Arg on the listener before it
	ServeTLS     // serves the handler Arg under TLS
	ServeCGI     // serves the handler Arg through a gateway, in records or on a pipe
	Hijack       // ResponseController.Hijack
	SetHeader    // sets the header key Arg
	IndexHeader  // sets the key Arg as it stands
	Flush        // writes the header
	DelHeader    // removes the header key Arg
	ReadHeader   // looks at a header
	Ask          // puts the Question Arg, with the text of argument 0
	CloneRequest // returns a copy of the request, with the context Arg
	GetContext   // returns the request's context
	NewRequest   // takes a URL, then the body Arg
	CloneStruct  // returns a copy of the receiver
	URLString    // returns a string that starts with the receiver's scheme
	AllowHTTP1   // Protocols.SetHTTP1
	WriteMessage // sends the receiver on argument 1
	Send         // sends the request Arg
	Post         // sends a URL, a content type and the body Arg, with no length

	Route   // registers the handlers from Arg on
	Use     // adds the middleware from Arg on
	Group   // returns a router under the receiver, with the middleware from Arg on
	Nest    // as Group, but passes it to the function Arg
	Next    // runs the rest of a chain of handlers
	Abort   // skips it
	Routing // serves a request by the receiver's routes
)

// Serves reports whether the function sends a file as a whole reply.
func (m Model) Serves() bool { return ServeContent <= m && m <= FileServerFS }

// IsCopy reports whether the function makes a copy whatever it is given.
func (m Model) IsCopy() bool {
	switch m {
	case Copy, CopyN, CopyBuffer, ServeContent, ServeFile, ServeFileFS, FileServer, FileServerFS:
		return true
	}
	return m == CopyFS
}

// Copies reports whether the function makes a copy, or sets up a server that may.
func (m Model) Copies() bool {
	switch m {
	case Serve, ServeOn, ServeTLS, ServeCGI, Send, Post, WriteMessage, Route:
		return true
	}
	return m.IsCopy()
}

// Pure reports whether a call matters only through its result.
func (m Model) Pure() bool {
	switch m {
	case OpenFile, OpenFlags, AnyFile, OSPipe, PipeEnd, Dial, Listen, Accept, Value: // it makes an end
		return true
	case Wrap, Limit, Join, Tee, ReadWrite, Unwrap, Identity: // it puts a layer on, or takes one off
		return true
	case NewRequest, CloneRequest, Struct, CloneStruct, WithValue, Iterate, Backward: // it makes what may hold a stream
		return true
	case Buffered, Format, ReadHeader, GetContext, URLString, Stat, IsDir, IsRegular, Get: // it only looks
		return true
	}
	return false
}
