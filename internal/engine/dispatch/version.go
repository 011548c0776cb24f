package dispatch

import (
	"fmt"
	"regexp"
	"strconv"
)

// A Version is a release of the standard library: 24 is Go 1.24.
type Version int

// The releases that the rules were measured on. A later one is taken to
// behave as Newest does.
const (
	Oldest Version = 22
	Newest Version = 27
)

var versionRE = regexp.MustCompile(`^(?:go)?1\.([1-9][0-9]{0,3})(?:\.[0-9]+|(?:rc|beta)[0-9]+)?$`)

// ParseVersion reads a version such as "1.24", "1.24.3" or "go1.25rc1".
func ParseVersion(s string) (Version, error) {
	if m := versionRE.FindStringSubmatch(s); m != nil {
		if minor, _ := strconv.Atoi(m[1]); Version(minor) >= Oldest {
			return min(Version(minor), Newest), nil
		}
	}
	return 0, fmt.Errorf("invalid Go version %q: want %s or later, such as 1.24 or 1.26.3", s, Oldest)
}

func (v Version) String() string { return fmt.Sprintf("1.%d", int(v)) }

// sendfileWantsBareFile reports whether TCPConn.ReadFrom takes exactly an
// *os.File. Later releases take anything with a SyscallConn method.
func (v Version) sendfileWantsBareFile() bool { return v <= 24 }

// replyLimitsSource reports whether the ReadFrom of a reply with a declared length
// limits its source to that. It shortens a limit that the source has already.
func (v Version) replyLimitsSource() bool { return v >= 27 }
