package engine

import (
	"cmp"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/stream"
)

// parts returns the layers of a stream as plain data, from the outermost to the end.
func parts(s *stream.Stream) []Part {
	var all []Part
	for ; s != nil; s = s.Inner {
		all = append(all, newPart(s))
	}
	return all
}

func newPart(s *stream.Stream) Part {
	p := Part{Description: describe(s), Position: position(s.Made), Role: role(s), Type: typeName(s)}
	if l := s.Layer; l != nil {
		p.Basis = l.Basis
		if l.Use == stream.Controls || l.Use == stream.Needs {
			p.Needs = l.Why
		}
	}
	return p
}

func role(s *stream.Stream) Role {
	switch {
	case s.Kind.IsFile():
		return RoleFile
	case s.Kind.IsSocket():
		return RoleSocket
	case s.Kind == stream.Wrapper:
		return RoleWrapper
	case s.Kind == stream.Limit:
		return RoleLimit
	case s.Kind == stream.Response, s.Kind == stream.Request:
		return RoleHTTP
	case s.Kind == stream.Memory:
		return RoleMemory
	case s.Kind == stream.Open:
		return RoleOpen
	}
	return RoleUnknown
}

// typeName names the type of s in the same way whichever package is analysed.
func typeName(s *stream.Stream) string {
	if s.Layer == nil || s.Layer.Std || s.Layer.TypeName == "" {
		return s.Name
	}
	name := s.Layer.Package + "." + s.Layer.TypeName
	if strings.HasPrefix(s.Name, "*") {
		return "*" + name
	}
	return name
}

// describe says in words what the outermost part of s is.
func describe(s *stream.Stream) string {
	what := ""
	switch s.Kind {
	case stream.Unknown:
		return "unknown: " + s.Name
	case stream.Memory:
		what = "which is no file or socket"
	case stream.File:
		what = "a file"
	case stream.AppendFile:
		what = "a file opened with O_APPEND"
	case stream.Pipe:
		what = "a pipe"
	case stream.TCP:
		what = "a TCP connection"
	case stream.Unix:
		what = "a Unix socket"
	case stream.Open:
		what = "whose kind is not in sight"
	case stream.Limit:
		what = "a limit"
		if s.Implicit {
			what = "a limit that the copy adds"
		}
	case stream.Response, stream.Request:
		what = [...]string{
			stream.LengthUnknown: "whose length may be set out of sight",
			stream.LengthSet:     "with its length set",
			stream.LengthMissing: "with no length set",
		}[s.Length]
	case stream.Wrapper:
		what = "which " + cmp.Or(s.Layer.Why, [...]string{
			stream.Forwards: "only passes each call on",
			stream.Counts:   "counts or records calls, but does not need the bytes",
			stream.Prefixes: "holds some bytes, then passes calls on",
			stream.Unclear:  "",
		}[s.Layer.Use])
	}
	return s.Name + ", " + what
}
