package refserver

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// A Mode is a way to move the payload.
type Mode string

// The modes. The lists below say which server has which.
const (
	Raw      Mode = "raw"
	Wrapped  Mode = "wrapped"
	Limit    Mode = "limit"
	Counted  Mode = "counted"
	Metered  Mode = "metered"
	ZeroCopy Mode = "zerocopy"
	Sendfile Mode = "sendfile"
	Splice   Mode = "splice"
	Uring    Mode = "uring"
	Pooled   Mode = "pooled"
	Mmap     Mode = "mmap"
	Auto     Mode = "auto"
	TLS      Mode = "tls"
)

// The modes that each server has.
var (
	FileModes  = []Mode{Raw, Wrapped, Limit, Counted, Metered, ZeroCopy, Sendfile, Splice, Uring, Pooled, Mmap, Auto, TLS}
	HTTPModes  = []Mode{Raw, Counted, Wrapped, ZeroCopy}
	ProxyModes = []Mode{Raw, Counted, Wrapped, Metered, ZeroCopy}
)

// Check says why m cannot run on this system, if it cannot.
func (m Mode) Check() error {
	switch {
	case runtime.GOOS != "linux" && slices.Contains([]Mode{Sendfile, Splice, Uring, Mmap}, m):
		return fmt.Errorf("mode %s needs Linux", m)
	case m == Uring:
		return checkUring()
	}
	return nil
}

// ListModes formats modes for a message.
func ListModes(modes []Mode) string {
	names := make([]string, len(modes))
	for i, m := range modes {
		names[i] = string(m)
	}
	return strings.Join(names, ", ")
}

func checkMode(m Mode, known []Mode) error {
	if !slices.Contains(known, m) {
		return fmt.Errorf("unknown mode %q (want one of %s)", m, ListModes(known))
	}
	return m.Check()
}
