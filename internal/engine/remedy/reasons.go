package remedy

import (
	"cmp"
	"strings"
)

// A Risk is a set of things that a repair may change. A repair without any is safe.
type Risk uint32

// The risks.
const (
	Lags Risk = 1 << iota
	Branches
	Embedded
	Asserted
	WrapsErrors
	Closed
	Written
	GoesRound
	Sizes
	Framing
	Unbuffered
	OneError
	LastBytes
	Undercounts
	OnPurpose
	FixesLength
	OtherNames
	Partial
	Corrects
)

// risks has the clause of each risk, in the order of their bits.
var risks = [...]string{
	"counts and callbacks lag by up to 256 KiB, and come once for each slice",
	"once the kernel has the copy, a change of mode or of inner stream goes unnoticed",
	"a type out of sight that embeds this one would inherit the method, and skip its own Read or Write",
	"code that tests for the method would take another branch",
	"the copy's error gains a wrapper, and the program may look at more than errors.Is does",
	"closing the file no longer stops a copy under way",
	"a write to the file around the time that it is sent may change what the peer gets",
	"a copy may go round the Read or Write of another wrapper",
	"the bytes may be cut into calls or packets of other sizes",
	"a short reply may be chunked",
	"a bufio.Writer stops holding the copy back",
	"a failed Write is handled as a failed Read was",
	"bytes that a Read returns along with an error are no longer dropped",
	"after a failed copy the count may differ",
	"the wrapper may be there to avoid a kernel copy",
	"the body must then be just the rest of the file, at the size that it has when the copy starts",
	"http.Dir cleans a name that fs.FS refuses, and takes an empty folder name for the current one",
	"some of the copies that the finding is about stay in user space",
	"it corrects what the program does, and not just how",
}

// String says what may change, in a clause for each risk.
func (r Risk) String() string {
	var clauses []string
	for i, clause := range risks {
		if r&(1<<i) != 0 {
			clauses = append(clauses, clause)
		}
	}
	return strings.Join(clauses, "; ")
}

// A Reason is why a finding has no fix.
type Reason uint8

// The reasons.
const (
	OtherCheck Reason = iota
	NeedsBytes
	NoCopy
	Dependency
	Framework
	Elsewhere
	Shared
	Uneditable
	Unnamed
	Opaque
	LockHeld
	HasMethod
	Inherited
	Recursion
	Bypasses
	KeepsSizes
	Overwritten
	CountsUnderLimit
	InUse
	Section
	LimitInUse
	OddLoop
	NotAFolder
	UploadBody
	UnknownLength
	NameTaken
	Overlaps
	NoGain
)

// A reason has a name, a clause on why, and the heading in docs/fixes.md of the
// repair by hand. It has advice where that of the finding's check would lead
// into a trap. %s stands for the refusal's subject.
type reason struct{ name, why, heading, advice string }

var reasons = [...]reason{
	OtherCheck:       {"check", "only the author can tell which repair is meant", "Other checks", ""},
	NeedsBytes:       {"needs-bytes", "the wrapper may need the bytes", "Other checks", ""},
	NoCopy:           {"no-copy", "no copy is in sight to hold a fix against", "A forwarding method", ""},
	Dependency:       {"dependency", "%s belongs to another module", "A dependency's wrapper", ""},
	Framework:        {"framework", "%s belongs to another module, and going round it loses the status that it records", "gin and echo", ""},
	Elsewhere:        {"elsewhere", "the repair lies in another file or package", "A forwarding method", ""},
	Shared:           {"shared", "the fix for %s mends this too", "A forwarding method", "the fix for %s mends this too"},
	Uneditable:       {"uneditable", "the code is generated, differs between builds, or has changed on disk", "A forwarding method", ""},
	Unnamed:          {"unnamed", "%s is not declared at the top level, so it cannot have a method", "A forwarding method", ""},
	Opaque:           {"opaque", "%s does more than a new method could repeat", "A sliced WriteTo", ""},
	LockHeld:         {"lock", "%s holds a lock during the inner call", "Live progress", "forward in slices, so as not to hold its lock for the whole copy"},
	HasMethod:        {"has-method", "%s is taken, by a method or field that does something else", "Live progress", ""},
	Inherited:        {"inherited", "%s would inherit the method, and skip its own Read or Write", "A forwarding method", "add a method that forwards, and one to %s, which would inherit it"},
	Recursion:        {"recursion", "a WriteTo or ReadFrom relies on it, so as not to call itself", "A forwarding method", "change this copy alone, since a WriteTo or ReadFrom would call itself"},
	Bypasses:         {"bypass", "a copy would go round the Read or Write of %s", "A forwarding method", "first stop %s from offering a method that goes round its Read or Write"},
	KeepsSizes:       {"sizes", "the copy at %s may depend on the size of each call", "A loop", "mind that the copy at %s may depend on the size of each call"},
	Overwritten:      {"overwritten", "the file may be overwritten at %s, while the socket still refers to its pages", "A file that is overwritten", "keep it so, with a //zcvet:ignore: the file may be overwritten at %s, which after sendfile would change the bytes sent"},
	CountsUnderLimit: {"under-limit", "no WriteTo is asked beneath a limit, and SyscallConn would skip the work of %s", "A counting reader under ServeContent", ""},
	InUse:            {"in-use", "%s goes to more than copies, so it cannot be dropped", "A forwarding method", ""},
	Section:          {"section", "a kernel copy would move the file's offset, which %s leaves alone", "Sections of a shared file", ""},
	LimitInUse:       {"limit", "a limit is made elsewhere, or what is left of it may be used", "A limit that is read later", ""},
	OddLoop:          {"loop", "the loop does not end, or use its variables, as io.Copy would", "A loop", ""},
	NotAFolder:       {"fs", "the file system is not an os.DirFS made for this server alone", "http.FS", ""},
	UploadBody:       {"upload", "the transport closes a bare file, and needs a request with its length", "Uploads", ""},
	UnknownLength:    {"length", "the file may not be all of the body, or its size is out of reach", "A missing length", ""},
	NameTaken:        {"name", "a name that the new code needs means something else there", "A forwarding method", ""},
	Overlaps:         {"overlap", "another fix rewrites the same text", "A forwarding method", ""},
	NoGain:           {"no-gain", "no repair that zcvet can write brings the kernel path back on this Go version", "A forwarding method", ""},
}

// A Refusal says why there is no remedy.
type Refusal struct {
	Reason  Reason
	Subject string // the type, method or place that it is about
}

// Of returns a refusal with a subject.
func (r Reason) Of(subject string) *Refusal { return &Refusal{r, subject} }

// Refuse returns a refusal that needs no subject.
func (r Reason) Refuse() *Refusal { return &Refusal{Reason: r} }

func (r Reason) String() string { return reasons[r].name }

// Heading returns that of the section of docs/fixes.md with the repair by hand.
func (r Reason) Heading() string { return reasons[r].heading }

// Why returns the reason as a clause.
func (r *Refusal) Why() string { return strings.ReplaceAll(reasons[r.Reason].why, "%s", r.Subject) }

// Advice returns what to do by hand: the finding's own advice, unless that leads into a trap.
func (r *Refusal) Advice(own string) string {
	return cmp.Or(strings.ReplaceAll(reasons[r.Reason].advice, "%s", r.Subject), own)
}
