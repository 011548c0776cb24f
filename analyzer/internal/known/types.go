package known

import "github.com/zcvet/zcvet/analyzer/internal/stream"

// The keys of the types that models refer to.
const (
	File          = "*os.File"
	TCPConn       = "*net.TCPConn"
	UnixConn      = "*net.UnixConn"
	TCPListener   = "*net.TCPListener"
	UnixListener  = "*net.UnixListener"
	TLSConn       = "*crypto/tls.Conn"
	LimitedReader = "*io.LimitedReader"
	NopCloser     = "io.nopCloser"
	MultiReader   = "*io.multiReader"
	MultiWriter   = "*io.multiWriter"
	TeeReader     = "*io.teeReader"
	BufReader     = "*bufio.Reader"
	BufWriter     = "*bufio.Writer"
	MemoryFile    = "*embed.openFile"
	Response      = "*net/http.response"
	TimeoutWriter = "*net/http.timeoutWriter"
	Body          = "*net/http.body"
	ConnReader    = "*net/http.connReader"
	IOFile        = "net/http.ioFile"
	HandlerFunc   = "net/http.HandlerFunc"
	Server        = "*net/http.Server"
	Discard       = "io.discard"
	DefaultMux    = "net/http.DefaultServeMux"
)

// A Type is a type of the standard library that models make or take apart.
type Type struct {
	Name    string // as messages show it
	Methods string // all that are exported
	// Layer is set for a wrapper. Its Transfer is for Side.
	Layer *stream.Layer
	Side  stream.Side
}

const (
	connMethods     = "Close LocalAddr Read RemoteAddr SetDeadline SetReadDeadline SetWriteDeadline Write "
	socketMethods   = connMethods + "CloseRead CloseWrite File SetReadBuffer SetWriteBuffer SyscallConn "
	listenerMethods = "Accept Addr Close File SetDeadline SyscallConn "
)

var (
	wrapped = &stream.Stream{Kind: stream.Wrapped}
	arg     = &stream.Stream{Kind: stream.Arg}
)

// Types describes the standard types by their keys.
var Types = map[string]*Type{
	File: {Name: File, Methods: `Chdir Chmod Chown Close Fd Name Read ReadAt ReadDir ReadFrom Readdir Readdirnames Seek
		SetDeadline SetReadDeadline SetWriteDeadline Stat Sync SyscallConn Truncate Write WriteAt WriteString WriteTo`},
	TCPConn: {Name: TCPConn, Methods: socketMethods + `MultipathTCP ReadFrom SetKeepAlive SetKeepAliveConfig
		SetKeepAlivePeriod SetLinger SetNoDelay WriteTo`},
	UnixConn:     {Name: UnixConn, Methods: socketMethods + "ReadFromUnix ReadMsgUnix WriteMsgUnix WriteToUnix"},
	TCPListener:  {Name: TCPListener, Methods: listenerMethods + "AcceptTCP"},
	UnixListener: {Name: UnixListener, Methods: listenerMethods + "AcceptUnix SetUnlinkOnClose"},

	Response: {Name: "the http.ResponseWriter", Methods: `CloseNotify EnableFullDuplex Flush FlushError Header Hijack
		ReadFrom SetReadDeadline SetWriteDeadline Write WriteHeader WriteString`},
	TimeoutWriter: {Name: "the buffer of http.TimeoutHandler", Methods: "Header Push Write WriteHeader"},
	Body:          {Name: "an HTTP body", Methods: "Close Read"},
	MemoryFile:    {Name: "an embedded file", Methods: "Close Read ReadAt Seek Stat"},
	Discard:       {Name: "io.Discard", Methods: "ReadFrom Write WriteString"},

	HandlerFunc:                    {Name: "http.HandlerFunc", Methods: "ServeHTTP"},
	"*net/http.ServeMux":           {Name: "*http.ServeMux", Methods: "Handle HandleFunc Handler ServeHTTP"},
	"*net/http.ResponseController": {Name: "*http.ResponseController", Methods: "EnableFullDuplex Flush Hijack SetReadDeadline SetWriteDeadline"},
	"net/http.ioFS":                {Name: "http.FS", Methods: "Open"},
	"*context.valueCtx":            {Name: "a context", Methods: "Deadline Done Err String Value"},
	"os.dirFS":                     {Name: "os.DirFS", Methods: "Lstat Open ReadDir ReadFile ReadLink Stat"},
	"*crypto/tls.listener":         {Name: "a TLS listener", Methods: "Accept Addr Close"},

	LimitedReader: {Name: LimitedReader, Methods: "Read"},
	BufReader: {
		Name: BufReader,
		Methods: `Buffered Discard Peek Read ReadByte ReadBytes ReadLine ReadRune ReadSlice ReadString Reset Size
			UnreadByte UnreadRune WriteTo`,
		Layer: &stream.Layer{
			Use: stream.Prefixes, Transfer: stream.Forwarding(stream.Source),
			Advice: "send its Buffered bytes first, then copy from the stream beneath it",
		},
	},
	BufWriter: {
		Name:    BufWriter,
		Methods: "Available AvailableBuffer Buffered Flush ReadFrom Reset Size Write WriteByte WriteRune WriteString",
		Side:    stream.Destination,
		Layer: &stream.Layer{
			Use: stream.Prefixes,
			Transfer: &stream.Method{Branches: []stream.Branch{{
				When: []stream.Test{{Hole: wrapped, Method: "ReadFrom", Holds: true}},
				Copy: stream.Copy{Op: stream.ReadFrom, Dst: wrapped, Src: arg},
			}}},
			Advice: "flush it, then copy to the stream beneath it",
		},
	},
	NopCloser: {Name: "io.NopCloser", Methods: "Close Read WriteTo", Layer: &stream.Layer{
		Transfer: &stream.Method{IfInner: true, Branches: []stream.Branch{{
			Copy: stream.Copy{Op: stream.WriteTo, Dst: arg, Src: wrapped},
		}}},
		Advice: "pass the stream itself, and keep it open in another way",
	}},
	MultiReader: {Name: "io.MultiReader", Methods: "Read WriteTo", Layer: &stream.Layer{
		Use: stream.Prefixes, Transfer: stream.Forwarding(stream.Source), Advice: "copy each part by itself",
	}},
	MultiWriter: {Name: "io.MultiWriter", Methods: "Write WriteString", Layer: &stream.Layer{
		Advice: "copy to the stream itself, in slices if progress must show, and pass on the count",
	}},
	TeeReader: {Name: "io.TeeReader", Methods: "Read", Layer: &stream.Layer{
		Advice: "copy from the stream itself, in slices if progress must show, and pass on the count",
	}},
	"*io.SectionReader": {Name: "*io.SectionReader", Methods: "Outer Read ReadAt Seek Size", Layer: &stream.Layer{
		Bounded: true, Advice: "seek a file that nothing else reads, and put one io.LimitReader on it",
	}},
	"*io.OffsetWriter": {Name: "*io.OffsetWriter", Methods: "Seek Write WriteAt", Layer: &stream.Layer{
		Advice: "seek a file that nothing else writes, and copy to it",
	}},
	IOFile: {Name: "the file type of http.FS", Methods: "Close Read ReadDir Readdir Seek Stat", Layer: &stream.Layer{
		Advice: "serve http.Dir, or give the opened file to http.ServeContent",
	}},
	ConnReader: {Name: "the reader that Hijack returns", Methods: "Read", Layer: &stream.Layer{
		Use: stream.Prefixes, Advice: "send its Buffered bytes first, then copy from the connection",
	}},
	TLSConn: {
		Name:    "*tls.Conn",
		Methods: connMethods + "CloseWrite ConnectionState Handshake HandshakeContext NetConn OCSPResponse VerifyHostname",
		Layer:   &stream.Layer{Use: stream.Needs, Why: "encrypts the bytes"},
	},
	"*compress/gzip.Writer": {Name: "*gzip.Writer", Methods: "Close Flush Reset Write",
		Layer: &stream.Layer{Use: stream.Needs, Why: "compresses the bytes"}},
	"*compress/gzip.Reader": {Name: "*gzip.Reader", Methods: "Close Multistream Read Reset",
		Layer: &stream.Layer{Use: stream.Needs, Why: "decompresses the bytes"}},
}

// TypeOf returns the key of an end's type.
func TypeOf(kind stream.Kind) string {
	switch kind {
	case stream.TCP:
		return TCPConn
	case stream.Unix:
		return UnixConn
	}
	return File
}

// Network returns the kind of connection that a network name gives.
func Network(name string) stream.Kind {
	switch name {
	case "tcp", "tcp4", "tcp6":
		return stream.TCP
	case "unix":
		return stream.Unix
	}
	return stream.Memory // packets
}

// Followed reports whether a concrete type of the standard library is one
// whose values the analysis follows. Buffers and hashes are not.
func Followed(pkg, name string) bool {
	switch pkg {
	case "os":
		return name == "File"
	case "io":
		return name == "LimitedReader" || name == "SectionReader" || name == "OffsetWriter"
	case "net":
		return name == "conn" || name == "TCPConn" || name == "UnixConn" || name == "TCPListener" || name == "UnixListener"
	case "bufio":
		return name == "Reader" || name == "Writer" || name == "ReadWriter"
	case "net/http":
		return name == "Server" || name == "ServeMux" || name == "Dir" || name == "ResponseController"
	case "crypto/tls":
		return name == "Conn"
	case "compress/gzip":
		return name == "Reader" || name == "Writer"
	}
	return false
}

// FollowedField reports whether a model reads a standard struct's field of
// this name, although it holds no stream.
func FollowedField(name string) bool {
	switch name {
	case "N", "ContentLength", "ProtoMajor", "Transport", "Trailer", "TransferEncoding":
		return true
	}
	return false
}
