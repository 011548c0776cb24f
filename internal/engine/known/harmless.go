package known

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// The standard functions that are known to do less than their types allow. Any other may do all of it.

// KeepsStreams reports whether a standard function leaves each stream behind its arguments where it is.
func KeepsStreams(fn ir.Ref) bool {
	switch fn.Pkg {
	case "fmt", "log", "log/slog", "runtime", "testing":
		return true
	case "encoding/json", "encoding/xml":
		return hasAnyPrefix(fn.Name, "Marshal", "Encoder.")
	case "html/template", "text/template":
		return hasAnyPrefix(fn.Name, "Template.Execute")
	case "maps":
		return hasAnyPrefix(fn.Name, "All", "Clone", "Equal", "Keys", "Values")
	case "slices":
		return hasAnyPrefix(fn.Name, "BinarySearch", "Compare", "Concat", "Contains", "Equal", "Index", "IsSorted", "Max", "Min")
	}
	return false
}

// Reorders reports whether a standard function only moves or clears the elements of a slice.
func Reorders(fn ir.Ref) bool {
	switch fn.Pkg {
	case "sort":
		return strings.HasPrefix(fn.Name, "Slice")
	case "slices":
		return fn.Name == "Reverse" || hasAnyPrefix(fn.Name, "Sort", "Delete", "Compact")
	}
	return false
}

// KeepsFraming reports whether a standard function that is given a reply's writer or
// header writes nothing, and sets no key that decides how the body is sent.
func KeepsFraming(fn ir.Ref) bool {
	return fn.Pkg == "net/http" && slices.Contains(keepFraming, fn.Name)
}

var keepFraming = []string{
	"SetCookie", "Header.Write", "Header.WriteSubset",
	"ResponseController.SetReadDeadline", "ResponseController.SetWriteDeadline", "ResponseController.EnableFullDuplex",
}

// KeepsUpload reports whether a standard function that is given a request or a transport leaves
// the body, its length and the way in which it is sent as they are.
func KeepsUpload(fn ir.Ref) bool {
	return fn.Pkg == "net/http" && slices.Contains(keepUpload, fn.Name)
}

var keepUpload = []string{
	"Request.AddCookie", "Request.BasicAuth", "Request.Cookie", "Request.Cookies", "Request.PathValue",
	"Request.Referer", "Request.SetBasicAuth", "Request.UserAgent", "Transport.CloseIdleConnections",
}

// FramingKeys are the header keys that have a part in whether a body is chunked.
var FramingKeys = []string{"Content-Length", "Content-Encoding", "Transfer-Encoding"}

// Reflects reports whether a standard function is there to set a variable of any type.
func Reflects(fn ir.Ref) bool { return fn.Pkg == "reflect" || fn == ir.Ref{Pkg: "errors", Name: "As"} }

// IsStore reports whether t is a standard stream that has nothing behind it but memory.
func IsStore(t *ir.Type) bool { return IsBuffer(t) || t.ID == MemoryFile || t.ID == Discard }

// Harmless reports whether a wrapper that calls a standard function does nothing by that alone.
func Harmless(pkg, name string) bool {
	switch pkg {
	case "", "errors", "math", "strconv", "strings", "sync":
		return true
	case "time":
		return name != "Timer.Stop"
	case "context":
		return waits.of(pkg, name) // it only looks
	case "fmt":
		return name == "Errorf" || strings.HasPrefix(name, "Sprint")
	}
	return strings.HasSuffix(name, ".Name") || strings.HasSuffix(name, "Addr") || strings.HasSuffix(name, ".String")
}
