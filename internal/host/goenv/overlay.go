package goenv

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// goFlag matches one flag of GOFLAGS, which may be quoted as a whole.
var goFlag = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)

// flag returns the last value that GOFLAGS gives a flag, or "".
func (e Env) flag(name string) (value string) {
	for _, word := range goFlag.FindAllString(e.GOFLAGS, -1) {
		word = strings.TrimLeft(strings.Trim(word, `"'`), "-")
		if rest, ok := strings.CutPrefix(word, name+"="); ok {
			value = rest
		}
	}
	return value
}

// Overlay returns the text of each file that an -overlay in GOFLAGS replaces, by
// absolute path. dir is where the go command runs.
func (e Env) Overlay(dir string) (map[string][]byte, error) {
	name := e.flag("overlay")
	if name == "" {
		return nil, nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	abs := func(path string) string { return resolve(dir, path) }
	text, err := os.ReadFile(abs(name))
	var overlay struct{ Replace map[string]string }
	if err == nil {
		err = json.Unmarshal(text, &overlay)
	}
	if err != nil {
		return nil, fmt.Errorf("-overlay=%s in GOFLAGS: %w", name, err)
	}
	files := map[string][]byte{}
	for path, replacement := range overlay.Replace {
		if replacement == "" {
			// It is deleted, which an overlay of go/packages cannot say.
			files[abs(path)] = []byte("//go:build deleted && !deleted\n\npackage deleted\n")
			continue
		}
		files[abs(path)], err = os.ReadFile(abs(replacement))
		if err != nil {
			return nil, fmt.Errorf("-overlay=%s in GOFLAGS: %w", name, err)
		}
	}
	return files, nil
}
