package known

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// What a fix must know of a call before it repeats it, or leaves it out.

// splitName returns the T and M of a method "T.M". For a function, the first is empty.
func splitName(fn ir.Ref) (receiver, name string) {
	if receiver, name, ok := strings.Cut(fn.Name, "."); ok {
		return receiver, name
	}
	return "", fn.Name
}

// OnlyAsks reports whether a standard function changes nothing, and returns at once.
func OnlyAsks(fn ir.Ref) bool {
	receiver, name := splitName(fn)
	switch fn.Pkg {
	case "": // the Error method of an error
		return true
	case "errors", "math", "math/bits", "strconv":
		return true
	case "bufio", "bytes", "strings":
		return name == "Len" || name == "Buffered"
	case "context":
		return receiver != "" || name == "Cause"
	case "fmt":
		return name == "Errorf" || strings.HasPrefix(name, "Sprint")
	case "net":
		return name == "String" || receiver != "" && strings.HasSuffix(name, "Addr")
	case "net/http":
		return slices.Contains([]string{"Context", "Header", "NewResponseController"}, name) || fn == HeaderGet
	case "os":
		return strings.HasPrefix(name, "Is")
	case "sync/atomic":
		return strings.HasPrefix(name, "Load")
	case "time":
		return slices.Contains([]string{"Duration", "Time"}, receiver) || name == "Unix" || ReadsClock(fn)
	}
	return false
}

// ReadsClock reports whether the result of a function depends on when it is called.
func ReadsClock(fn ir.Ref) bool {
	return fn.Pkg == "time" && slices.Contains([]string{"Now", "Since", "Until"}, fn.Name)
}

// Postpones reports whether a method pushes back a deadline or a timer, so that only its last call counts.
func Postpones(fn ir.Ref) bool {
	_, name := splitName(fn)
	if fn.Pkg == "time" {
		return name == "Reset" || name == "Stop"
	}
	return SetsDeadline(name)
}

// MayUseStream reports whether a stream's method of this name may move its bytes, its offset or its end.
func MayUseStream(method string) bool {
	verbs := []string{"Read", "Write", "Flush", "Sync", "Seek", "Peek", "Discard", "Unread", "Reset", "Close"}
	return slices.ContainsFunc(verbs, func(verb string) bool { return strings.HasPrefix(method, verb) })
}
