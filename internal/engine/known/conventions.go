package known

import "strings"

// Where nothing but a name is at hand, Go's conventions are taken at their word.

// SoundsLikeWaiting reports whether a method that cannot be followed is named
// as rate limiters name theirs. It can only silence a finding.
func SoundsLikeWaiting(method string) bool {
	return hasAnyPrefix(strings.ToLower(method), "wait", "take", "acquire", "sleep", "throttle", "limit", "pace", "reserve")
}

// SoundsLikeConstructor reports whether a function that cannot be followed is named as
// those are that never return nil. It can only silence a finding.
func SoundsLikeConstructor(name string) bool { return strings.HasPrefix(name, "New") }

// SoundsLikeStatus reports whether a field or method is named as the status of an HTTP reply is.
func SoundsLikeStatus(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "status") || strings.HasSuffix(name, "code")
}

// MakesError reports whether a function is one that returns a new error, in any package of that name.
func MakesError(pkgName, name string) bool { return name == "Errorf" || pkgName == "errors" }

// IsSentinel reports whether a package variable is named as the errors are that never change.
func IsSentinel(name string) bool {
	return name == "EOF" || len(name) > len("err") && strings.EqualFold(name[:len("err")], "err")
}

// IsOpenFlag reports whether a constant is named as the flags of os.OpenFile are.
func IsOpenFlag(name string) bool { return strings.HasPrefix(name, "O_") }
