// Package directive reads //zcvet: comments.
package directive

import (
	"fmt"
	"regexp"
	"strings"
)

// A Kind is the sort of a directive.
type Kind uint8

// The sorts.
const (
	None      Kind = iota // an ordinary comment
	Ignore                // //zcvet:ignore REASON, or //zcvet:ignore[CHECK,...] REASON
	Require               // //zcvet:require
	Malformed             // meant as a directive, but not one
)

// A Directive is a parsed comment.
type Directive struct {
	Kind    Kind
	Checks  []string // for Ignore: those that it names, if any
	Problem string   // for Malformed
}

var (
	// Anything near enough to a directive is taken as an attempt at one.
	attemptRE = regexp.MustCompile(`(?is)^(//|/\*)(\s*)(zcvet\s*:\s*|zcvet[ _-]+)([a-z]*)(.*)$`)
	// A second comment on the line, such as another linter's, is no reason.
	trailerRE = regexp.MustCompile(`(?s)(^|\s)//.*$`)
)

// Parse reads one comment, with its markers.
func Parse(comment string) Directive {
	// Most comments are passed over without a regular expression.
	if len(comment) < 2 || !hasPrefixFold(strings.TrimLeft(comment[2:], " \t"), "zcvet") {
		return Directive{}
	}
	m := attemptRE.FindStringSubmatch(comment)
	if m == nil {
		return Directive{}
	}
	marker, space, prefix, verb, rest := m[1], m[2], m[3], m[4], m[5]
	lower := strings.ToLower(verb)
	isTight := marker == "//" && space == ""
	isExact := isTight && prefix == "zcvet:" && verb == lower
	var checks []string
	if list, ok := strings.CutPrefix(rest, "["); ok && lower == "ignore" {
		list, rest, ok = strings.Cut(list, "]")
		checks = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
		if !ok || len(checks) == 0 {
			return malformed("this comment has no effect: name checks as in //zcvet:ignore[hidden,loop] REASON")
		}
	}
	runsOn := rest != "" && !strings.ContainsAny(rest[:1], " \t\r") // as in //zcvet:ignore,hidden
	switch {
	case lower != "ignore" && lower != "require":
		if !strings.HasSuffix(prefix, ":") && !isTight {
			return Directive{} // prose that starts with the program's name
		}
		return malformed("unknown directive %q: want //zcvet:ignore REASON or //zcvet:require", prefix+verb)
	case !isExact || runsOn:
		return malformed("this comment has no effect: write exactly //zcvet:%s, with no space before the name and one after it", lower)
	case verb == "require":
		return Directive{Kind: Require}
	case strings.TrimSpace(trailerRE.ReplaceAllString(rest, "")) == "":
		return malformed("//zcvet:ignore needs a reason")
	}
	return Directive{Kind: Ignore, Checks: checks}
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func malformed(format string, args ...any) Directive {
	return Directive{Kind: Malformed, Problem: fmt.Sprintf(format, args...)}
}
