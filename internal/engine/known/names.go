package known

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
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

// MakesError reports whether a function is one that returns a new error, in any package of that name.
func MakesError(pkgName, name string) bool { return name == "Errorf" || pkgName == "errors" }

// NewsError reports whether a function never returns a nil error.
func NewsError(fn ir.Ref) bool {
	return fn == ir.Ref{Pkg: "errors", Name: "New"} || fn == ir.Ref{Pkg: "fmt", Name: "Errorf"}
}

// IsSentinel reports whether a package variable is named as the errors are that never change.
func IsSentinel(name string) bool {
	return name == "EOF" || len(name) > len("err") && strings.EqualFold(name[:len("err")], "err")
}

// IsAtomic reports whether a function belongs to sync/atomic.
func IsAtomic(fn ir.Ref) bool { return fn.Pkg == "sync/atomic" }

// IsOnce reports whether fn calls its argument only the first time that its receiver is asked to.
func IsOnce(fn ir.Ref) bool { return fn.Pkg == "sync" && fn.Name == "Once.Do" }

// CallsAtOnce reports whether a standard function is done with its callback when it returns.
func CallsAtOnce(fn ir.Ref) bool {
	return slices.Contains([]string{"bytes", "io/fs", "maps", "path/filepath", "slices", "sort", "strings"}, fn.Pkg) && !strings.HasSuffix(fn.Name, "Seq")
}

// IsOpenFlag reports whether a constant is named as the flags of os.OpenFile are.
func IsOpenFlag(name string) bool { return strings.HasPrefix(name, "O_") }

// IsMetric reports whether a standard function publishes the numbers that it is given.
func IsMetric(fn ir.Ref) bool { return fn.Pkg == "expvar" }

// WaitUse says what a call of a function that may wait asks of a copy.
func WaitUse(fn ir.Ref) stream.Use {
	_, method, _ := strings.Cut(fn.Name, ".")
	if ChecksContext(fn) || SetsDeadline(method) || fn == resetTimer {
		return stream.Renews
	}
	return stream.Controls
}

var resetTimer = ir.Ref{Pkg: "time", Name: "Timer.Reset"}

// WaitReason says, for people, how a function that may wait does so.
func WaitReason(fn ir.Ref) string {
	switch {
	case ChecksContext(fn):
		return "checks a context"
	case strings.HasSuffix(fn.Name, "Deadline"):
		return "sets a deadline"
	case fn == ir.Ref{Pkg: "time", Name: "Sleep"}:
		return "sleeps"
	case fn == resetTimer:
		return "resets a timer"
	}
	return "may wait in " + fn.Name
}
