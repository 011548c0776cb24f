// Package remedy decides which repair is right for each finding. It works on
// plain data, and leaves what must be read from syntax to a [Source].
//
// A remedy takes one obstacle out of the way of every copy that meets it: it
// drops a wrapper, say, or gives its type a ReadFrom. For
//
//	io.Copy(&meter{w: conn}, io.LimitReader(io.LimitReader(f, a), b))
//
// the planner asks the source for a remedy for each blocker, here a method and a
// merged limit. It applies them to the copy's description, and keeps them if the
// simulator then finds a kernel path. It also holds each remedy against every
// other copy that it would change.
//
// Whatever cannot be proven harmless on the way is a [Risk], and a plan with
// one is unsafe. What is known to do harm, or cannot be written, is a [Refusal].
package remedy

import (
	"go/token"
	"regexp"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A Remedy is one change to the program.
type Remedy struct {
	Title string
	Risks Risk

	Method *Method // a method to add;
	File   string  // or else the file
	Edits  []Edit  // that these apply to

	// What the edits mean to a copy.
	Removes []Span // the expressions that make the layers they take out
	Exposes Span   // the literal that gains a SyscallConn
	Loop    Span   // the loop that becomes io.Copy
	Sliced  bool   // of one slice at a time
	Length  Span   // the copy whose HTTP message gains a length

	Unwraps     bool // it drops a wrapper, which Removes may name by the call of its constructor
	DeletesType bool // the edits also delete the type of the layer
}

// A Slot is a method that a type lacks.
type Slot struct {
	Package, Type string
	Side          stream.Side
	Descriptor    bool // it is SyscallConn, and not the side's WriteTo or ReadFrom
}

// Name returns the name of the method.
func (s Slot) Name() string {
	if s.Descriptor {
		return "SyscallConn"
	}
	return s.Side.Transfer()
}

// A Method is the recipe for a method that hands a copy to the stream beneath a wrapper.
type Method struct {
	Slot
	Self, Receiver Code // the receiver's name and type
	Inner          Code // the stream beneath
	Assert         bool // Inner is an interface that may lack a SyscallConn

	// The type's own Read or Write still gets the bytes
	Unless []Code // all through, if one of these holds at the start;
	While  []Code // for as long as one of these holds;
	Head   bool   // at the start, for what it does only once;
	Tail   bool   // at the end, so that it sees io.EOF.

	Sliced        bool   // the rest goes in slices
	Before, After []Code // statements around the copy, or each slice; see [Count] and [Err]
	HasMin        bool   // the built-in min can be used

	Anchors []Span   // the declarations that it is best put after
	Needs   []string // the files that it depends on and that some builds leave out
}

// FitsIn reports whether the method holds for every build that includes a file.
func (m *Method) FitsIn(file string) bool {
	for _, needed := range m.Needs {
		if needed != file {
			return false
		}
	}
	return true
}

// A Span is a range of source. The zero Span is nowhere, or out of sight.
type Span struct{ Pos, End token.Pos }

// Holds reports whether pos lies in s.
func (s Span) Holds(pos token.Pos) bool { return s.Pos <= pos && pos < s.End }

// An Edit replaces a range of a file.
type Edit struct {
	Span
	Code Code
}

// Code is Go source that is not yet tied to a file. It names other packages by
// [Qualifier] and its own variables by [Local], so that no name is captured.
type Code string

// Qualifier returns what stands for a package's name and the dot after it.
func Qualifier(path string) Code { return Code("\x00" + path + "\x00") }

// Local returns what stands for a variable, which gets the first of the names that is free.
func Local(names ...string) Code { return Code("\x01" + strings.Join(names, " ") + "\x01") }

// The results of the copy that new code makes: an int64 and an error.
var (
	Count = Local("n", "copied")
	Err   = Local("err", "copyErr")
)

// SliceSize is how many bytes a sliced copy moves between two rounds of the wrapper's work.
const SliceSize Code = "256 << 10"

var placeholder = regexp.MustCompile("\x00[^\x00]*\x00|\x01[^\x01]*\x01")

// Resolve returns c with its qualifiers and variables spelt out.
func (c Code) Resolve(qualifier func(path string) string, local func(names []string) string) string {
	return placeholder.ReplaceAllStringFunc(string(c), func(s string) string {
		if s[0] == 0 {
			return qualifier(s[1 : len(s)-1])
		}
		return local(strings.Fields(s[1 : len(s)-1]))
	})
}

// Packages returns the paths of the packages that c names.
func (c Code) Packages() (paths []string) {
	c.Resolve(func(path string) string { paths = append(paths, path); return "" }, func([]string) string { return "" })
	return paths
}

// A Passage is a copy going through one layer.
type Passage struct {
	*stream.Sighting
	Side  stream.Side
	Layer *stream.Stream
}

// A Source is the code in sight: one package, or the packages of a module. Each
// method that returns a remedy returns a refusal if it has none.
type Source interface {
	// Locate returns the range and file of a site, or zero values if it is out of sight.
	Locate(stream.Site) (Span, string)
	// Owner returns the type whose method would serve a layer, if that is in sight.
	Owner(stream.Side, *stream.Layer) (pkg, name string, ok bool)

	Drop(made stream.Site, name string) (*Remedy, *Refusal)
	MergeLimits(made stream.Site) (*Remedy, *Refusal)
	Expose(made stream.Site) (*Remedy, *Refusal)
	ServeDir(made stream.Site) (*Remedy, *Refusal)
	AddMethod(Slot, []Passage) (*Remedy, *Refusal)
	ReplaceLoop(at stream.Site, copies []*stream.Sighting) (*Remedy, *Refusal)
	SetLength(*stream.Sighting) (*Remedy, *Refusal)

	// Surroundings returns what the code around a copy makes of a kernel path.
	Surroundings(*stream.Sighting) (Risk, *Refusal)
}
