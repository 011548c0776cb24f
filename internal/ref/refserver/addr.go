package refserver

import (
	"cmp"
	"fmt"
	"net"
	"strings"
)

// An Addr is a place to listen on or to dial, in the terms of package net.
type Addr struct{ Network, Address string }

// ParseAddr parses "host:port" or "unix:PATH". An empty host means loopback, not
// every interface.
func ParseAddr(s string) (Addr, error) {
	if path, ok := strings.CutPrefix(s, "unix:"); ok {
		if path != "" {
			return Addr{"unix", path}, nil
		}
	} else if host, port, err := net.SplitHostPort(s); err == nil && port != "" {
		if _, err := net.LookupPort("tcp", port); err == nil {
			return Addr{"tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)}, nil
		}
	}
	return Addr{}, fmt.Errorf("bad address %q (want host:port or unix:PATH)", s)
}

// AddrOf returns the address that ln listens on.
func AddrOf(ln net.Listener) Addr {
	return Addr{ln.Addr().Network(), ln.Addr().String()}
}

// String returns a in the form that [ParseAddr] takes.
func (a Addr) String() string {
	if a.Network == "unix" {
		return "unix:" + a.Address
	}
	return a.Address
}
