// Package check turns the verdicts on a package's copies into findings.
// Each check has a file of its own, and a page in doc/.
package check

import (
	"fmt"
	"strings"
)

// A Name is the name of a check, and the category of its findings.
type Name string

// The checks.
const (
	Hidden    Name = "hidden"
	Loop      Name = "loop"
	Upstream  Name = "upstream"
	Chunked   Name = "chunked"
	Bypass    Name = "bypass"
	Require   Name = "require"
	Directive Name = "directive"
	Stale     Name = "stale"
	Needed    Name = "needed"
	Possible  Name = "possible"

	// Those of package misuse.
	Syscall   Name = "syscall"
	Blocking  Name = "blocking"
	Buffer    Name = "buffer"
	Overwrite Name = "overwrite"
	ReadAll   Name = "readall"
	Hijack    Name = "hijack"
)

// An Info describes a check.
type Info struct {
	Name    Name
	Default bool
	Summary string
}

// All returns every check.
func All() []Info {
	return []Info{
		{Hidden, true, "a wrapper that does not need the bytes costs the kernel path"},
		{Loop, true, "a Read and Write loop does only what io.Copy would give to the kernel"},
		{Upstream, true, "a dependency loses the kernel path for a file that it is handed"},
		{Chunked, true, "a file is sent over HTTP with no length, and so in chunks"},
		{Bypass, true, "a copy goes round a Read or Write that does something"},
		{Require, true, "a copy under //zcvet:require is not known to use the kernel"},
		{Directive, true, "a //zcvet: comment is malformed"},
		{Syscall, true, "a call of sendfile, splice or copy_file_range mishandles one of its results"},
		{Blocking, true, "File and Fd put a socket into blocking mode, where its deadlines do not work"},
		{Buffer, true, "the buffer of io.CopyBuffer is empty, or is dropped for a smaller one"},
		{Overwrite, true, "a file is written again while a socket may still refer to its pages"},
		{Needed, false, "a wrapper that may need the bytes costs the kernel path"},
		{Possible, false, "a wrapper that would block a kernel copy leaves for code out of sight"},
		{ReadAll, false, "a file is read whole, only to be written to a file or socket"},
		{Hijack, false, "a copy from a hijacked connection drops what the server has read ahead"},
		{Stale, false, "a //zcvet:ignore or an entry of the baseline accepts nothing"},
	}
}

// URL returns the address of the check's page.
func (n Name) URL() string {
	return "https://github.com/zcvet/zcvet/blob/main/docs/checks/" + string(n) + ".md"
}

// A Set holds the checks that are on.
type Set map[Name]bool

// ParseSet reads a comma-separated list of "default", "all" and names, from
// left to right. A leading "-" removes. An empty list, or one that starts with
// a removal, starts from the default checks.
func ParseSet(list string) (Set, error) {
	if list = strings.TrimSpace(list); list == "" {
		list = "default"
	} else if list[0] == '-' {
		list = "default," + list
	}
	set := Set{}
	for word := range strings.SplitSeq(list, ",") {
		word, remove := strings.CutPrefix(strings.TrimSpace(word), "-")
		valid, found := []string{"default", "all"}, false
		for _, c := range All() {
			valid = append(valid, string(c.Name))
			if word == string(c.Name) || word == "all" || word == "default" && c.Default {
				set[c.Name], found = !remove, true
			}
		}
		if !found {
			return nil, fmt.Errorf("unknown check %q: want one of %s, or -name to remove one", word, strings.Join(valid, ", "))
		}
	}
	return set, nil
}
