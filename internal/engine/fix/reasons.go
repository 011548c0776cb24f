package fix

import (
	"cmp"
	"errors"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/fix/body"
)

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
	OtherCheck: {name: "check", manual: "checks/README.md",
		why: "only the author can tell which repair is meant"},
	NeedsBytes: {name: "needs-bytes", manual: "checks/README.md",
		why: "the wrapper may need the bytes"},
	NoCopy: {name: "no-copy", manual: "recipes.md#a-forwarding-method",
		why: "no copy is in sight to hold a fix against"},
	Dependency: {name: "dependency", manual: "recipes.md#a-dependencys-wrapper",
		why: "%s is not your code"},
	Framework: {name: "framework", manual: "recipes.md#a-dependencys-wrapper",
		why: "%s is not your code, and going round it would skip its work"},
	Elsewhere: {name: "elsewhere", manual: optInByHand,
		why: "the repair needs other files than the finding's"},
	Uneditable: {name: "uneditable", manual: optInByHand,
		why: "the code is generated, differs between builds, or has changed on disk"},
	Excluded: {name: "excluded", manual: optInByHand,
		why: "it would edit %s, which exclude in .zcvet.yml names"},
	Occupied: {name: "occupied", manual: optInByHand,
		why: "the code is in no module, or its internal/zerocopy is some other package"},
	Unnamed: {name: "unnamed", manual: optInByHand,
		why: "%s is not declared at the top level, so it cannot have a method"},
	Opaque: {name: "opaque", manual: optInByHand,
		why: "%s does more than a new method could repeat"},
	LockHeld: {name: "lock", manual: optInByHand,
		why: "a lock or a deferred call in %s cannot be repeated round a move"},
	Buffered: {name: "buffered", manual: "recipes.md#buffered-prefixes",
		why: "%s does not evidently keep the stream that its bufio.Reader reads from"},
	HasMethod: {name: "has-method", manual: optInByHand,
		why: "%s is taken, by a method or field that does something else"},
	Inherited: {name: "inherited", manual: "recipes.md#a-forwarding-method",
		why:    "%s would inherit the method, and skip its own Read or Write",
		advice: "add a method that forwards, and one to %s, which would inherit it"},
	Recursion: {name: "recursion", manual: "recipes.md#a-forwarding-method",
		why:    "a WriteTo or ReadFrom relies on it, so as not to call itself",
		advice: "change this copy alone, since a WriteTo or ReadFrom would call itself"},
	Standard: {name: "std", manual: optInByHand,
		why: "%s has work to do, and no method can be added to it"},
	InUse: {name: "in-use", manual: "recipes.md#a-forwarding-method",
		why: "%s is used as more than a reader or a writer, so it cannot be dropped"},
	Section: {name: "section", manual: "recipes.md#sections-of-a-shared-file",
		why: "a kernel copy would move the file's offset, which %s leaves alone"},
	OddLoop: {name: "loop", manual: "recipes.md#a-loop",
		why: "the loop does more with its buffer, its count or its errors than new code could repeat"},
	NotAFolder: {name: "fs", manual: "recipes.md#httpfs",
		why: "the file system is not an os.DirFS made for this server alone"},
	UploadBody: {name: "upload", manual: "recipes.md#uploads",
		why: "the transport closes a bare file, and needs a request with its length"},
	UnknownLength: {name: "length", manual: "recipes.md#a-missing-length",
		why: "the file may not be all of the body, or its size is out of reach"},
	NameTaken: {name: "name", manual: optInByHand,
		why: "a name that the new code needs means something else there"},
	Overlaps: {name: "overlap", manual: optInByHand,
		why: "another fix rewrites the same text"},
	NoGain: {name: "no-gain", manual: "recipes.md#a-forwarding-method",
		why: "no repair that zcvet can write brings the kernel path back on this Go version"},
}

// A Refusal says why there is no remedy.
type Refusal struct {
	Reason  Reason
	Subject string // the type, method or place that it is about
}

// refusalOf returns the refusal for an error of package body. opaque is the one for any code that it cannot repeat.
func refusalOf(err error, subject string, opaque *Refusal) *Refusal {
	if errors.Is(err, body.ErrLockHeld) {
		return LockHeld.Of(subject)
	}
	return opaque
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
