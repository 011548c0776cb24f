package profile

import (
	"path"
	"regexp"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/zcvet/zcvet/internal/engine/known"
)

// A frame is one call in a stack, inlined or not.
type frame struct {
	*function
	line int
}

// A function is a symbol, taken apart.
type function struct {
	symbol   string // without type arguments, as in "net/http.(*response).Write"
	pkg      string // "net/http"
	name     string // "(*response).Write"
	recv     string // "response"; empty for a function or closure
	method   string // "Write"; likewise
	typeName string // "*http.response"; likewise
	file     string
	start    int    // the line of its func keyword
	syscall  string // the kernel copy that it makes, if any
	origin   origin
	copies   bool    // it is one of the standard library's that move the bytes
	logs     bool    // likewise, of those that write a message
	known    meaning // for the standard library
}

// An origin is whose code a function is.
type origin uint8

const (
	own origin = iota
	dependency
	standard
)

func framesOf(p *pprof.Profile) map[*pprof.Location][]*frame {
	functions := make(map[*pprof.Function]*function, len(p.Function))
	// The standard library's folders: "" under -trimpath, and one for each build in a merged profile.
	roots := map[string]bool{}
	for _, f := range p.Function {
		fn := parseSymbol(f.Name)
		fn.file, fn.start = f.Filename, int(f.StartLine)
		functions[f] = fn
		isSurelyStd := fn.pkg == "io" || fn.pkg == "syscall" || fn.pkg == "runtime"
		if root, ok := strings.CutSuffix(path.Dir(fn.file), fn.pkg); ok && isSurelyStd {
			roots[root] = true
		}
	}
	if len(roots) == 0 {
		roots[""] = true
	}
	for _, fn := range functions {
		// The file tells, not the name: a closure takes that of the function it is inlined into.
		switch {
		case isStdFile(fn.file, roots):
			fn.origin, fn.known = standard, lookUp(fn)
			name := fn.name
			if fn.method != "" {
				name = fn.recv + "." + fn.method
			}
			fn.copies, fn.logs = known.MovesBytes(fn.pkg, name), known.Logs(fn.pkg, name)
		case strings.Contains(fn.file, "@v"), strings.Contains(fn.file, "/vendor/"):
			fn.origin = dependency
		}
		fn.syscall = fn.kernelCall()
	}
	frames := make(map[*pprof.Location][]*frame, len(p.Location))
	for _, l := range p.Location {
		for i := len(l.Line) - 1; i >= 0; i-- {
			if fn := functions[l.Line[i].Function]; fn != nil {
				frames[l] = append(frames[l], &frame{fn, int(l.Line[i].Line)})
			}
		}
	}
	return frames
}

func isStdFile(file string, roots map[string]bool) bool {
	start := 0
	for folder := range strings.SplitSeq(file, "/") {
		if roots[file[:start]] && known.IsStd(folder) {
			return true
		}
		start += len(folder) + len("/")
	}
	return false
}

// closureSuffix matches what the compiler appends to the name of a declaration.
var closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+|-fm)+$`)

func parseSymbol(symbol string) *function {
	symbol = withoutTypeArguments(symbol)
	last := strings.LastIndexByte(symbol, '/') + 1
	base, name, _ := strings.Cut(symbol[last:], ".")
	fn := &function{symbol: symbol, pkg: symbol[:last] + strings.ReplaceAll(base, "%2e", "."), name: name}
	if recv, method, ok := strings.Cut(name, "."); ok && !closureSuffix.MatchString(name) {
		fn.recv, fn.method = strings.Trim(recv, "(*)"), method
		fn.typeName = shortType(fn.pkg + "." + fn.recv)
		if strings.HasPrefix(recv, "(*") {
			fn.typeName = "*" + fn.typeName
		}
	}
	return fn
}

func withoutTypeArguments(symbol string) string {
	var b strings.Builder
	depth := 0
	for i := range len(symbol) {
		switch c := symbol[i]; {
		case c == '[':
			depth++
		case c == ']' && depth > 0:
			depth--
		case depth == 0:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// callName returns a name such as "io.Copy" or "net.TCPConn.ReadFrom".
func (f *function) callName() string {
	if f.method != "" {
		return strings.TrimPrefix(f.typeName, "*") + "." + f.method
	}
	return shortType(f.symbol)
}

var importFolders = regexp.MustCompile(`^(\*?)(?:[^/ ]+/)*?([^/ ]+)(?:/v\d+)?(\.[^/ ]+)$`)

// shortType drops the folders from a qualified name.
func shortType(name string) string { return importFolders.ReplaceAllString(name, "$1$2$3") }

// side returns the side of a copy that a call of f serves, if it is a Read or a Write.
func (f *function) side() (side, bool) {
	if f.recv == "rawConn" && f.origin == standard {
		return 0, false // its Read and Write wait on a descriptor, and move nothing
	}
	switch f.method {
	case "Read", "ReadAt":
		return source, true
	case "Write", "WriteAt", "WriteString":
		return destination, true
	}
	return 0, false
}

// transfers returns the side of a copy that f's receiver is, if f is a WriteTo or a ReadFrom.
func (f *function) transfers() (side, bool) {
	if f.method == "WriteTo" {
		return source, true
	}
	return destination, f.method == "ReadFrom"
}

// kernelCall returns the system call that f makes, if that is a kernel copy.
func (f *function) kernelCall() string {
	if f.pkg != "internal/poll" && f.pkg != "syscall" && f.pkg != "golang.org/x/sys/unix" {
		return ""
	}
	switch f.name {
	case "SendFile", "Sendfile":
		return "sendfile"
	case "Splice":
		return "splice"
	case "CopyFileRange":
		return "copy_file_range"
	}
	return ""
}
