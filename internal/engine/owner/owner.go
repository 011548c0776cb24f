// Package owner decides which code is the user's own, to be blamed and mended,
// and which is a dependency, to be worked around.
//
// The user's own is every main module, of which a go.work has several, and every
// module that a replace directive finds in the same source tree as one of those:
//
//	shop/.git
//	shop/api/go.mod    main
//	shop/kit/go.mod    replace example.com/kit => ../kit: the user's own
//	gin/.git
//	gin/go.mod         replace github.com/gin-gonic/gin => ../../gin: a dependency
//
// A pass on a dependency does not know the main module. So each package gets a
// [Home] from what every host tells of it, and two homes are compared later.
package owner

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// A Home says where the source of a package is kept. The zero Home is the
// module cache or a vendor folder, where nobody edits.
type Home struct {
	Editable bool
	Main     bool   // its module is a main one
	Tree     string // the root of its checkout; empty if it is under no version control
}

// Of returns the home of a package, from its module, which may be nil, and any one of its files.
func Of(m *analysis.Module, file string) Home {
	if file == "" {
		return Home{}
	}
	if m == nil {
		m = new(analysis.Module)
	}
	// Go 1.26's vet does not set Main, but gives every other module a version.
	isMain := m.Path != "" && m.Version == ""
	if !isMain && isDownloaded(m, file) {
		return Home{}
	}
	home := Home{Editable: true, Main: isMain, Tree: checkout(filepath.Dir(file))}
	if home.Tree == "" && m.Replace != nil && filepath.IsAbs(m.Replace.Path) {
		home.Tree = m.Replace.Path // it would not move with the main module
	}
	return home
}

// SharedWith reports whether the user who edits the code at h also owns that at other.
func (h Home) SharedWith(other Home) bool {
	if h.Main && other.Main {
		return true
	}
	return h.Editable && other.Editable && h.Tree == other.Tree
}

// isDownloaded reports whether a file of m lies in the module's folder in the cache, or in a vendor folder.
// The folders above those are the user's to name.
func isDownloaded(m *analysis.Module, file string) bool {
	dir := filepath.ToSlash(filepath.Dir(file)) + "/"
	if m.Path == "" { // the host does not say
		return cachedModule.MatchString(dir) || strings.Contains(dir, "/vendor/")
	}
	isCached := cachedModule.MatchString(dir) && !hasLocalReplacement(m)
	return isCached || strings.Contains(dir, "/vendor/"+m.Path+"/")
}

var cachedModule = regexp.MustCompile(`@v\d+\.\d+\.\d+[^/]*/`)

func hasLocalReplacement(m *analysis.Module) bool { return m.Replace != nil && m.Replace.Version == "" }

// checkout returns the nearest folder from dir upwards that is the root of a working copy, or "".
func checkout(dir string) string {
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		for _, marker := range []string{".git", ".hg", ".jj", ".svn"} {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return dir
			}
		}
	}
	return ""
}

// InToolchain reports whether a file is below a GOROOT/src. No host says where that is.
func InToolchain(file string) bool {
	for below, dir := file, filepath.Dir(file); dir != below; below, dir = dir, filepath.Dir(dir) {
		if filepath.Base(dir) != "src" {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, "unsafe", "unsafe.go")); err == nil {
			return true
		}
	}
	return false
}
