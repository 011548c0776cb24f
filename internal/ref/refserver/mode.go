package refserver

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// A Mode is a way to move the payload.
type Mode string

// The modes. Raw, Counted and Wrapped suit every server; the rest only [NewFile].
const (
	Raw      Mode = "raw"
	Wrapped  Mode = "wrapped"
	Limit    Mode = "limit"
	Counted  Mode = "counted"
	Sendfile Mode = "sendfile"
	Splice   Mode = "splice"
	Pooled   Mode = "pooled"
	Mmap     Mode = "mmap"
	Auto     Mode = "auto"
	TLS      Mode = "tls"
)

// The modes that each server has.
var (
	FileModes  = []Mode{Raw, Wrapped, Limit, Counted, Sendfile, Splice, Pooled, Mmap, Auto, TLS}
	HTTPModes  = []Mode{Raw, Counted, Wrapped}
	ProxyModes = []Mode{Raw, Counted, Wrapped}
)

// Supported reports whether m can run on this system.
func (m Mode) Supported() bool {
	return runtime.GOOS == "linux" || m != Sendfile && m != Splice && m != Mmap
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
	if !m.Supported() {
		return fmt.Errorf("mode %s needs Linux", m)
	}
	return nil
}
