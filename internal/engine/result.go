package engine

import (
	"go/token"

	"golang.org/x/tools/go/analysis"
)

// A Result is what the analyzer learned about one package. It is plain data.
type Result struct {
	Copies   []Copy                // in source order, findings or not
	Findings []analysis.Diagnostic // as reported to the driver, in source order
	Subjects []Subject             // what each of Findings is about, by the same index

	// Repeats has the findings that are not reported here, since an imported package reports their
	// causes. This package may see them spoil copies that the other does not.
	Repeats []Repeat

	// With the check stale on, Unheeded has a finding for each //zcvet:ignore of the
	// package that accepts nothing here. It stands unless the Heeded of another
	// package has its file and line, which only a driver of the whole module knows.
	Unheeded []analysis.Diagnostic
	Heeded   []token.Position

	fixes *Fixes
}

// A Repeat is a finding that another package reports.
type Repeat struct {
	analysis.Diagnostic
	Subject Subject
}

// A Spoilt is a copy that a finding is about, at the last call on the way to it that is the user's own.
type Spoilt struct {
	Func     string // with its import path, as in "example.com/api.(*server).download"
	Position token.Position
}

// An Entrance is a declaration that calls into another of the user's modules.
type Entrance struct{ File, Func string }

// A Subject is what a finding is about, in terms that outlast an edit.
type Subject struct {
	Wrapper string           // the type at fault, as in [Part.Type]; empty if no wrapper is
	Func    string           // the declaration around the finding, such as "(*Server).get"
	Copies  []token.Position // each copy that it spoils, as in [Case.At]

	Spoils []Spoilt // the same copies

	// Entrances has the places where the analysed module brings the cause in, if that lies in another of the user's modules.
	Entrances []Entrance

	// Renews says that the wrapper or loop only renews a deadline or asks a context.
	// Baselines and fingerprints may know such a finding under the check needed.
	Renews bool

	// Reads and Writes say whether Wrapper is at fault as a source, and as a destination.
	Reads, Writes bool

	// Key is opaque. Two packages report the same cause if their findings have the same place, check and Key.
	Key string
}

// A Copy is a place in the package that copies a stream, by itself or through
// a call into another package.
type Copy struct {
	Pos, End token.Pos
	Call     string  // what makes the copy, such as "io.Copy" or "http.ServeContent"
	Verdict  Verdict // the verdict that all cases share, or else Unknown
	Doubt    Doubt   // why the Verdict is Unknown
	Cases    []Case  // one for each pair of ends that can meet here
}

// A Case is one source meeting one destination.
type Case struct {
	Source, Destination []Part   // from the outermost wrapper to the end itself
	Assumption          string   // what is taken for granted of an open end, if any
	Steps               []string // each step of dispatch, as a sentence
	Verdict             Verdict
	Doubt               Doubt    // why the Verdict is Unknown
	Syscall             string   // "sendfile", "splice" or "copy_file_range", for Kernel
	Reason              string   // why the verdict is not Kernel
	Blockers            []string // what stands between this copy and a kernel path
	Small               bool     // bounded below 64 KiB, and so never reported

	Call    string         // the function that copies these two, such as "io.Copy"
	At      token.Position // where that is called, which may be in another package
	Package string         // the import path of the package whose analysis found it
	Lost    []string       // the system calls that it could use without its Blockers

	Obstacles []Obstacle // each of Blockers, as data
}

// An Obstacle is one thing that stands between a case and a kernel path, whether or not it is reported.
type Obstacle struct {
	Check    string         // the check that is about it: "hidden", "needed", "loop" or "chunked"
	Position token.Position // where that would report it
	Stage    Stage
	Wrapper  string // as in [Part.Type]; empty for a loop or a missing length
	Owner    string // the dependency whose code it is; empty for the user's own
	Problem  string // what is wrong, as a clause
	Advice   string // what to do by hand, as a clause

	OverReply bool // it wraps an http.ResponseWriter
}

func (o Obstacle) String() string {
	if o.Owner == "" {
		return o.Problem
	}
	return o.Problem + " (in " + o.Owner + ")"
}

// A Stage is where in a copy an Obstacle lies.
type Stage int

// The stages, in the order in which the bytes meet them.
const (
	StageSource Stage = iota
	StageLoop
	StageDestination
	StageLength
)

// A Part is a wrapper, or the end beneath the wrappers.
type Part struct {
	Description string
	Position    token.Position // where it is made; not valid if that is out of sight

	Role  Role
	Type  string // with its import path, such as "*example.com/log.recorder"
	Basis string // the bare name of the type that declares its Read or Write, if known
	Needs string // why it must see each call, such as "sets a deadline"; empty if it need not
}

// A Role is the sort of a Part.
type Role string

// The roles.
const (
	RoleWrapper Role = "wrapper"
	RoleLimit   Role = "limit" // an *io.LimitedReader
	RoleHTTP    Role = "http"  // net/http's ResponseWriter, or a request's body
	RoleFile    Role = "file"
	RoleSocket  Role = "socket"
	RoleMemory  Role = "memory" // an end that is no file or stream socket
	RoleOpen    Role = "open"   // an end whose kind is assumed
	RoleUnknown Role = "unknown"
)

// A Verdict says who moves the bytes of a copy.
type Verdict string

// The verdicts.
const (
	Kernel    Verdict = "kernel"
	UserSpace Verdict = "user space"
	Unknown   Verdict = "unknown"
)

// A Doubt says why a verdict is Unknown. It is empty for any other verdict.
type Doubt string

// The doubts. A copy with several has the last of them in this list.
const (
	Mixed      Doubt = "mixed"        // each case is known, but they differ
	OutOfSight Doubt = "out of sight" // a value comes from code that zcvet does not see
	Undecided  Doubt = "undecided"    // a wrapper may reach the copy, which zcvet can neither confirm nor refute
	CutShort   Doubt = "cut short"    // one of zcvet's bounds was reached
)
