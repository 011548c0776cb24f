package known

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The keys of the types that models refer to.
const (
	File           = "*os.File"
	TCPConn        = "*net.TCPConn"
	UnixConn       = "*net.UnixConn"
	TCPListener    = "*net.TCPListener"
	UnixListener   = "*net.UnixListener"
	TLSConn        = "*crypto/tls.Conn"
	LimitedReader  = "*io.LimitedReader"
	NopCloser      = "io.nopCloser"
	MultiReader    = "*io.multiReader"
	MultiWriter    = "*io.multiWriter"
	TeeReader      = "*io.teeReader"
	BufReader      = "*bufio.Reader"
	BufWriter      = "*bufio.Writer"
	MemoryFile     = "*embed.openFile"
	Response       = "*net/http.response"
	TimeoutWriter  = "*net/http.timeoutWriter"
	Body           = "*net/http.body"
	ConnReader     = "*net/http.connReader"
	IOFile         = "net/http.ioFile"
	HandlerFunc    = "net/http.HandlerFunc"
	Server         = "*net/http.Server"
	PacketSocket   = "*net.packetConn?"
	PacketListener = "*net.packetListener?"
	MaxBytesReader = "*net/http.maxBytesReader"
	Transport      = "*net/http.Transport"
	ServeMux       = "*net/http.ServeMux"
	IOFS           = "net/http.ioFS"
	Context        = "*context.valueCtx"
	Discard        = "io.discard"
	DefaultMux     = "net/http.DefaultServeMux"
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

	PacketSocket:   {Name: "a packet socket", Methods: connMethods},
	PacketListener: {Name: "a packet listener", Methods: "Accept Addr Close"},

	Response: {Name: "the http.ResponseWriter", Methods: `CloseNotify EnableFullDuplex Flush FlushError Header Hijack
		ReadFrom SetReadDeadline SetWriteDeadline Write WriteHeader WriteString`},
	TimeoutWriter: {Name: "the buffer of http.TimeoutHandler", Methods: "Header Push Write WriteHeader"},
	Body:          {Name: "an HTTP body", Methods: "Close Read"},
	MemoryFile:    {Name: "an embedded file", Methods: "Close Read ReadAt Seek Stat"},
	Discard:       {Name: "io.Discard", Methods: "ReadFrom Write WriteString"},

	HandlerFunc:            {Name: "http.HandlerFunc", Methods: "ServeHTTP"},
	"*net/http.ServeMux":   {Name: "*http.ServeMux", Methods: "Handle HandleFunc Handler ServeHTTP"},
	"net/http.ioFS":        {Name: "http.FS", Methods: "Open"},
	"*context.valueCtx":    {Name: "a context", Methods: "Deadline Done Err String Value"},
	"os.dirFS":             {Name: "os.DirFS", Methods: "Lstat Open ReadDir ReadFile ReadLink Stat"},
	"*crypto/tls.listener": {Name: "a TLS listener", Methods: "Accept Addr Close"},
	"*net/http.ResponseController": {
		Name: "*http.ResponseController", Methods: "EnableFullDuplex Flush Hijack SetReadDeadline SetWriteDeadline",
	},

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
		Advice: "if the other writer uses only the length, put zerocopy.MeterWriter in its place, and copy with zerocopy.Copy",
	}},
	TeeReader: {Name: "io.TeeReader", Methods: "Read", Layer: &stream.Layer{
		Advice: "if its writer uses only the length, put zerocopy.MeterReader in its place, and copy with zerocopy.Copy",
	}},
	"*io.SectionReader": {Name: "*io.SectionReader", Methods: "Outer Read ReadAt Seek Size", Layer: &stream.Layer{
		Bounded: true, Advice: "seek a file that nothing else reads, and put one io.LimitReader on it",
	}},
	"*io.OffsetWriter": {Name: "*io.OffsetWriter", Methods: "Seek Write WriteAt", Layer: &stream.Layer{
		Advice: "seek a file that nothing else writes, and copy to it",
	}},
	Transport: {Name: "*http.Transport", Methods: "CancelRequest Clone CloseIdleConnections NewClientConn RegisterProtocol RoundTrip"},
	MaxBytesReader: {Name: "http.MaxBytesReader", Methods: "Close Read", Layer: &stream.Layer{
		Bounded: true, Advice: "use io.CopyN with one byte more than the limit, and refuse a copy that gets it",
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

// TypeByID returns the summary of a type in [Types]. Nothing may change it.
func TypeByID(id string) *ir.Type { return summaries[id] }

var summaries = func() map[string]*ir.Type {
	all := map[string]*ir.Type{}
	for id, k := range Types {
		name, isPointer := strings.CutPrefix(id, "*")
		dot := strings.LastIndexByte(name, '.')
		t := stdType(id, k.Name, ir.Ref{Pkg: name[:dot], Name: name[dot+1:]})
		if isPointer {
			t.Class = ir.Pointer
		}
		for _, method := range slices.Sorted(strings.FieldsSeq(k.Methods)) {
			t.Methods = append(t.Methods, ir.Method{Name: method, Owner: t.Decl})
		}
		all[id] = t
	}
	return all
}()

// stdType returns the summary of a standard type that is or holds a stream, as yet without its methods.
func stdType(id, name string, decl ir.Ref) *ir.Type {
	return &ir.Type{ID: id, Name: name, Decl: decl, Std: true, Carries: true, Streams: true, Listed: true}
}

// EndKind returns the kind of end that a value of type t is, or Unknown.
func EndKind(t *ir.Type) stream.Kind {
	switch t.ID {
	case File:
		return stream.File
	case TCPConn:
		return stream.TCP
	case UnixConn:
		return stream.Unix
	}
	return stream.Unknown
}

// Likeliest returns the standard type that a caller out of sight most likely
// passes as a t, or nil. For an interface that an end may be, it also lists the kinds.
func Likeliest(t *ir.Type) (*ir.Type, []stream.Kind) {
	switch {
	case EndKind(t) != stream.Unknown:
		return summaries[t.ID], nil
	case t.Class != ir.Interface || len(t.Methods) == 0 || !t.Carries:
		return nil, nil
	case t.Method("WriteHeader") != nil && summaries[Response].Implements(t):
		return summaries[Response], nil
	case t.Method("Accept") != nil && summaries[TCPListener].Implements(t):
		return summaries[TCPListener], nil
	}
	kinds := slices.DeleteFunc([]stream.Kind{stream.TCP, stream.File, stream.Unix}, func(kind stream.Kind) bool {
		return !summaries[TypeOf(kind)].Implements(t)
	})
	if len(kinds) == 0 {
		return nil, nil
	}
	return summaries[TypeOf(kinds[0])], kinds
}

// The fields of standard structs that models read and write.
const (
	Inner       = "R" // what a wrapper wraps; in an io.LimitedReader it is the real field
	LimitField  = "N"
	ProtoField  = "ProtoMajor"
	StdinField  = "Stdin"
	BodyField   = "Body"
	HandlerPart = "Handler"
	ReaderPart  = "Reader" // of a bufio.ReadWriter
	WriterPart  = "Writer"
)

// A Variable is a package variable of the standard library that is a stream or a router.
type Variable struct {
	Type string // its key in Types
	Open bool   // it is a file, or else a pipe
}

// Variables describes those variables.
var Variables = map[ir.Ref]Variable{
	{Pkg: "os", Name: "Stdin"}:          {File, true},
	{Pkg: "os", Name: "Stdout"}:         {File, true},
	{Pkg: "os", Name: "Stderr"}:         {File, true},
	{Pkg: "io", Name: "Discard"}:        {Type: Discard},
	{Pkg: "io/ioutil", Name: "Discard"}: {Type: Discard},
	DefaultTransportVariable:            {Type: Transport},
	DefaultMuxVariable:                  {Type: ServeMux},
}

// The variables that net/http falls back on.
var (
	DefaultMuxVariable       = ir.Ref{Pkg: "net/http", Name: "DefaultServeMux"}
	DefaultTransportVariable = ir.Ref{Pkg: "net/http", Name: "DefaultTransport"}
)

// IsDevice reports whether a path lies where the kernel shows its own files.
func IsDevice(path string) bool {
	return hasAnyPrefix(path, "/dev/", "/proc/", "/sys/") && !strings.HasPrefix(path, "/dev/shm/")
}

// IsBuffer reports whether t is a reader of bytes in memory.
func IsBuffer(t *ir.Type) bool { return t.Std && (t.Decl.Pkg == "bytes" || t.Decl.Pkg == "strings") }
