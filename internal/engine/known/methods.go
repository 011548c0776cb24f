package known

import (
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// The methods of standard interfaces that models know.
const (
	ServeHTTP          = "ServeHTTP"
	ContextValueMethod = "Value"
)

// ServingMethods are those that a server calls on what it is given.
var ServingMethods = []string{ServeHTTP, "Accept", "Open"}

// CalledByCopy reports whether a copy may call a stream's method of this name.
func CalledByCopy(method string) bool {
	switch method {
	case "Read", "Write", "ReadAt", "WriteAt", "ReadFrom", "WriteTo", "SyscallConn", "WriteHeader":
		return true
	}
	return IsOptIn(method)
}

// ReadsOrWrites reports whether a stream's method takes bytes from it or gives it some, as ReadByte and WriteString do.
func ReadsOrWrites(method string) bool {
	return hasAnyPrefix(method, "Read", "Write", "Peek", "Discard")
}

// Receiver returns the name of the type that a method belongs to.
func Receiver(method ir.Ref) string {
	name, _, _ := strings.Cut(method.Name, ".")
	return name
}

// ForUnix reports whether a function of package net deals only in Unix sockets.
func ForUnix(fn ir.Ref) bool { return strings.Contains(fn.Name, "Unix") }

// ForTCP reports whether a function of package net deals only in TCP connections.
func ForTCP(fn ir.Ref) bool { return strings.HasSuffix(fn.Name, "TCP") }

// The interfaces that models assume a value of, or test for.
var (
	Conn           = iface("net", "Conn", connMethods)
	ResponseWriter = iface("net/http", "ResponseWriter", "Header Write WriteHeader")
	FSFile         = iface("io/fs", "File", "Close Read Stat")
	WriterTo       = iface("io", "WriterTo", "WriteTo")
)

func iface(pkg, name, methods string) *ir.Type {
	ref := ir.Ref{Pkg: pkg, Name: name}
	t := stdType(pkg+"."+name, ref.Short(), ref)
	t.Class = ir.Interface
	for name := range strings.FieldsSeq(methods) {
		t.Methods = append(t.Methods, ir.Method{Name: name})
	}
	return t
}

// A Question is a test of the request that is being served. Summaries have it as a call with the model Ask.
type Question int

// The questions.
const (
	MethodIs Question = iota
	PathIs
	PathStarts
	PathTest // any other test of the path
	Rewrite  // no test, but an assignment to the path or the method, after which no pattern tells them
)

// Ref returns the function that stands for q.
func (q Question) Ref() ir.Ref {
	return ir.Ref{Pkg: "net/http", Name: [...]string{"method?", "path?", "prefix?", "test?", "rewrite?"}[q]}
}

// HeaderIndex stands for an assignment to a key of an http.Header.
var HeaderIndex = ir.Ref{Pkg: "net/http", Name: "Header.index?"}

// HeaderGet is the method Get of http.Header.
var HeaderGet = ir.Ref{Pkg: "net/http", Name: "Header.Get"}

// HeaderDelete is what the deletion of a key of an http.Header amounts to.
var HeaderDelete = ir.Ref{Pkg: "net/http", Name: "Header.Del"}

// OpenInFS is the Open method of what http.FS returns.
var OpenInFS = ir.Ref{Pkg: "net/http", Name: "ioFS.Open"}

// HasPrefix is strings.HasPrefix.
var HasPrefix = ir.Ref{Pkg: "strings", Name: "HasPrefix"}
