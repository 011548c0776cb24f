package known

import (
	"slices"
	"strings"
)

// IsStdName reports whether people would take a package of this name for a standard one.
func IsStdName(name string) bool { return IsStd(name) || name == "http" }

// IsStd reports whether an import path lies in the standard library's name space.
func IsStd(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return stdRoots[first]
}

var stdRoots = func() map[string]bool {
	roots := map[string]bool{}
	for root := range strings.FieldsSeq(`archive bufio bytes cmp compress container context crypto database debug embed
		encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
		reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode unique
		unsafe uuid vendor weak`) {
		roots[root] = true
	}
	return roots
}()

// InMemory reports whether the streams that a standard package returns are never bare files or sockets.
func InMemory(pkg string) bool {
	first, _, _ := strings.Cut(pkg, "/")
	return isOneOf(first, "archive", "compress", "crypto", "encoding", "hash")
}

func isOneOf(name string, names ...string) bool { return slices.Contains(names, name) }

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
