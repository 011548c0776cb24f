package known

import (
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// The types and functions that summaries are made around.
var (
	ReaderType    = ir.Ref{Pkg: "io", Name: "Reader"}
	WriterType    = ir.Ref{Pkg: "io", Name: "Writer"}
	LimitType     = ir.Ref{Pkg: "io", Name: "LimitedReader"}
	RawConnType   = ir.Ref{Pkg: "syscall", Name: "RawConn"}
	HeaderType    = ir.Ref{Pkg: "net/http", Name: "Header"}
	RequestType   = ir.Ref{Pkg: "net/http", Name: "Request"}
	ProtocolsType = ir.Ref{Pkg: "net/http", Name: "Protocols"}
	TransportType = ir.Ref{Pkg: "net/http", Name: "Transport"}
	DialerType    = ir.Ref{Pkg: "net", Name: "Dialer"}
	OnceType      = ir.Ref{Pkg: "sync", Name: "Once"}
	URLType       = ir.Ref{Pkg: "net/url", Name: "URL"}
	SocketBase    = ir.Ref{Pkg: "net", Name: "conn"} // what the socket types embed

	ErrorsIs = ir.Ref{Pkg: "errors", Name: "Is"}
)

// IsNoStream reports whether the interfaces of a standard package only look like streams.
func IsNoStream(pkg string) bool { return strings.HasPrefix(pkg, "hash") || pkg == "fmt" }

// NewsError reports whether a function never returns a nil error.
func NewsError(fn ir.Ref) bool {
	return fn == ir.Ref{Pkg: "errors", Name: "New"} || fn == ir.Ref{Pkg: "fmt", Name: "Errorf"}
}

// IsAtomic reports whether a function belongs to sync/atomic.
func IsAtomic(fn ir.Ref) bool { return fn.Pkg == "sync/atomic" }

// IsOnce reports whether fn calls its argument only the first time that its receiver is asked to.
func IsOnce(fn ir.Ref) bool { return fn.Pkg == "sync" && fn.Name == "Once.Do" }

// CallsAtOnce reports whether a standard function is done with its callback when it returns.
func CallsAtOnce(fn ir.Ref) bool {
	returnsIterator := strings.HasSuffix(fn.Name, "Seq")
	return isOneOf(fn.Pkg, "bytes", "io/fs", "maps", "path/filepath", "slices", "sort", "strings") && !returnsIterator
}

// IsMetric reports whether a standard function publishes the numbers that it is given.
func IsMetric(fn ir.Ref) bool { return fn.Pkg == "expvar" }
