package fix

import (
	"cmp"
	"slices"
	"strings"
)

// A Risk is a clause on what a fix may change, beyond who moves the bytes.
type Risk string

// The risks. Each kind of plain fix has one, whatever the program.
const (
	Pieces     Risk = "the code minds how the bytes are cut into calls, and they will be cut in other places"
	Overshoots Risk = "a test that depends on the count is asked only between moves, so the copy may pass it by up to 1 MiB"
	Unheeded   Risk = "an error from the meter no longer stops the copy, if it is about bytes that the kernel has moved"
	OnPurpose  Risk = "the wrapper may be there to avoid a kernel copy, or to force a buffer"

	WholeCopy Risk = "the kernel gets the whole copy, so counts are right but come only at its end, writes have other sizes, " +
		"errors are wrapped in another way, and closing a file does not stop it"
	Forwarded Risk = "any other code that has the type, or embeds it, may find the new method too, and then skips Read or Write, " +
		"as io.Copy and bufio do"
	Overruns Risk = "before Go 1.27, a source that is longer than the reply's Content-Length is sent whole"
	Length   Risk = "the body must be just the rest of the file, at the size that it has when the copy starts, and any trailer is lost"
	Names    Risk = "http.Dir cleans a name that fs.FS refuses, and takes an empty folder name for the current one"
	Corrects Risk = "it corrects what the program does, and not just how"
)

func overwritten(where string) Risk {
	return Risk("the program may overwrite a file in place, as at " + where + ", and such a write to a file that was just sent changes what the peer gets")
}

type risks []Risk

func (all *risks) add(more ...Risk) {
	for _, r := range more {
		if !slices.Contains(*all, r) {
			*all = append(slices.Clip(*all), r)
		}
	}
}

// Warn makes f unsafe, if there are any risks, and names them in its message.
func (f *Fix) Warn(all ...Risk) {
	var clauses []string
	for _, r := range all {
		clauses = append(clauses, string(r))
	}
	if f.Risk = strings.Join(clauses, "; "); f.Risk != "" {
		f.Message += " (unsafe: " + f.Risk + ")"
	}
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
	Uneditable
	Excluded
	Occupied
	Unnamed
	Opaque
	LockHeld
	Buffered
	HasMethod
	Inherited
	Recursion
	Standard
	InUse
	Section
	OddLoop
	NotAFolder
	UploadBody
	UnknownLength
	NameTaken
	Overlaps
	NoGain
)

// A reason has a name, a clause on why, and the part of the manual with the repair by hand. It has advice
// where that of the finding's check would lead into a trap. %s stands for the refusal's subject.
type reason struct{ name, why, manual, advice string }

const optInByHand = "zerocopy.md"

var reasons = [...]reason{
	OtherCheck:    {"check", "only the author can tell which repair is meant", "checks/README.md", ""},
	NeedsBytes:    {"needs-bytes", "the wrapper may need the bytes", "checks/README.md", ""},
	NoCopy:        {"no-copy", "no copy is in sight to hold a fix against", "recipes.md#a-forwarding-method", ""},
	Dependency:    {"dependency", "%s is not your code", "recipes.md#a-dependencys-wrapper", ""},
	Framework:     {"framework", "%s is not your code, and going round it would skip its work", "recipes.md#a-dependencys-wrapper", ""},
	Elsewhere:     {"elsewhere", "the repair needs other files than the finding's", optInByHand, ""},
	Uneditable:    {"uneditable", "the code is generated, differs between builds, or has changed on disk", optInByHand, ""},
	Excluded:      {"excluded", "it would edit %s, which exclude in .zcvet.yml names", optInByHand, ""},
	Occupied:      {"occupied", "the code is in no module, or its internal/zerocopy is some other package", optInByHand, ""},
	Unnamed:       {"unnamed", "%s is not declared at the top level, so it cannot have a method", optInByHand, ""},
	Opaque:        {"opaque", "%s does more than a new method could repeat", optInByHand, ""},
	LockHeld:      {"lock", "a lock or a deferred call in %s cannot be repeated round a move", optInByHand, ""},
	Buffered:      {"buffered", "%s does not evidently keep the stream that its bufio.Reader reads from", "recipes.md#buffered-prefixes", ""},
	HasMethod:     {"has-method", "%s is taken, by a method or field that does something else", optInByHand, ""},
	Inherited:     {"inherited", "%s would inherit the method, and skip its own Read or Write", "recipes.md#a-forwarding-method", "add a method that forwards, and one to %s, which would inherit it"},
	Recursion:     {"recursion", "a WriteTo or ReadFrom relies on it, so as not to call itself", "recipes.md#a-forwarding-method", "change this copy alone, since a WriteTo or ReadFrom would call itself"},
	Standard:      {"std", "%s has work to do, and no method can be added to it", optInByHand, ""},
	InUse:         {"in-use", "%s is used as more than a reader or a writer, so it cannot be dropped", "recipes.md#a-forwarding-method", ""},
	Section:       {"section", "a kernel copy would move the file's offset, which %s leaves alone", "recipes.md#sections-of-a-shared-file", ""},
	OddLoop:       {"loop", "the loop does more with its buffer, its count or its errors than new code could repeat", "recipes.md#a-loop", ""},
	NotAFolder:    {"fs", "the file system is not an os.DirFS made for this server alone", "recipes.md#httpfs", ""},
	UploadBody:    {"upload", "the transport closes a bare file, and needs a request with its length", "recipes.md#uploads", ""},
	UnknownLength: {"length", "the file may not be all of the body, or its size is out of reach", "recipes.md#a-missing-length", ""},
	NameTaken:     {"name", "a name that the new code needs means something else there", optInByHand, ""},
	Overlaps:      {"overlap", "another fix rewrites the same text", optInByHand, ""},
	NoGain:        {"no-gain", "no repair that zcvet can write brings the kernel path back on this Go version", "recipes.md#a-forwarding-method", ""},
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

// Manual returns the page in docs with the repair by hand, and any anchor.
func (r Reason) Manual() string { return reasons[r].manual }

// Why returns the reason as a clause.
func (r *Refusal) Why() string { return strings.ReplaceAll(reasons[r.Reason].why, "%s", r.Subject) }

// Advice returns what to do by hand: the finding's own advice, unless that leads into a trap.
func (r *Refusal) Advice(own string) string {
	return cmp.Or(strings.ReplaceAll(reasons[r.Reason].advice, "%s", r.Subject), own)
}
