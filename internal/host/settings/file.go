package settings

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// FileName is the name of the file that every host reads.
const FileName = ".zcvet.yml"

const (
	excludeKey  = "exclude"
	maxFileSize = 1 << 20
)

// A File is a settings file. The zero File sets and excludes nothing.
type File struct {
	Path    string
	flags   []setting
	exclude []string // globs, relative to the file's folder
}

type setting struct {
	key, value *yaml.Node
}

// Find returns the path of the settings file in dir or the nearest folder above it, or "".
func Find(dir string) (string, error) {
	for {
		name := filepath.Join(dir, FileName)
		if _, err := os.Lstat(name); err == nil {
			return name, nil
		}
		nearMiss := filepath.Join(dir, ".zcvet.yaml")
		if _, err := os.Lstat(nearMiss); err == nil {
			return "", fmt.Errorf("%s is not read: rename it to %s", nearMiss, FileName)
		}
		if filepath.Dir(dir) == dir {
			return "", nil
		}
		dir = filepath.Dir(dir)
	}
}

// Load reads the settings file that [Find] finds.
func Load(dir string) (*File, error) {
	name, err := Find(dir)
	if name == "" {
		return new(File), err
	}
	if info, err := os.Stat(name); err == nil && info.Size() > maxFileSize {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("larger than 1 MiB")}
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	f := &File{Path: name}
	return f, f.parse(text)
}

func (f *File) parse(text []byte) error {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for _, node := range []*yaml.Node{&document, &second} {
		if err := decoder.Decode(node); err != nil && err != io.EOF {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	if !isEmpty(&second) {
		return f.errorAt(second.Content[0], "a second YAML document; want one")
	}
	if isEmpty(&document) {
		return nil
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode {
		return f.errorAt(top, `want lines such as "checks: default"`)
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(top.Content, 2) {
		key, value := pair[0], pair[1]
		if line, ok := lines[key.Value]; ok {
			return f.errorAt(key, "%q is already set on line %d", key.Value, line)
		}
		lines[key.Value] = key.Line
		if key.Value != excludeKey {
			f.flags = append(f.flags, setting{key, value})
		} else if err := f.parseExclude(value); err != nil {
			return err
		}
	}
	return nil
}

func isEmpty(document *yaml.Node) bool {
	return len(document.Content) == 0 || isNull(document.Content[0])
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

// scalars returns the items of a list of scalars, or a scalar by itself.
func scalars(n *yaml.Node) (items []*yaml.Node, ok bool) {
	resolve := func(n *yaml.Node) *yaml.Node {
		if n.Kind == yaml.AliasNode {
			return n.Alias
		}
		return n
	}
	list := []*yaml.Node{n}
	if resolve(n).Kind == yaml.SequenceNode {
		list = resolve(n).Content
	}
	for _, item := range list {
		item = resolve(item)
		if item.Kind != yaml.ScalarNode {
			return nil, false
		}
		if !isNull(item) {
			items = append(items, item)
		}
	}
	return items, true
}

func (f *File) parseExclude(value *yaml.Node) error {
	items, ok := scalars(value)
	if !ok {
		return f.errorAt(value, "exclude: want a list of folders or globs")
	}
	for _, item := range items {
		// A folder may be typed as on Windows, or as a package pattern.
		glob := path.Clean(strings.TrimSuffix(strings.ReplaceAll(item.Value, `\`, "/"), "/..."))
		switch {
		case strings.TrimSpace(item.Value) == "" || path.IsAbs(glob) || strings.HasPrefix(glob[1:], ":/"):
			return f.errorAt(item, "exclude: %q: want a folder or glob relative to this file", item.Value)
		case value.Kind == yaml.ScalarNode && strings.Contains(glob, ", "):
			return f.errorAt(item, "exclude: %q: write a list in [brackets]", item.Value)
		case !doublestar.ValidatePattern(glob) || strings.HasPrefix(glob, "!"):
			return f.errorAt(item, "exclude: %q is not a valid glob; want *, **, ?, [a-z] or {a,b}", item.Value)
		}
		f.exclude = append(f.exclude, glob)
	}
	return nil
}

// Apply sets flags from the file, whose other keys are their names.
func (f *File) Apply(flags *flag.FlagSet) error {
	for _, s := range f.flags {
		name := s.key.Value
		if flags.Lookup(name) == nil {
			return f.errorAt(s.key, "unknown setting %q; the settings are %s, %s", name, names(flags), excludeKey)
		}
		if isNull(s.value) {
			continue
		}
		items, ok := scalars(s.value)
		var words []string
		for _, item := range items {
			words = append(words, item.Value) // as typed, so that 1.30 is not 1.3
		}
		var on bool
		if isBool(flags.Lookup(name)) {
			if s.value.Decode(&on) == nil { // also yes and no
				words = []string{strconv.FormatBool(on)}
			}
		} else if !ok {
			return f.errorAt(s.value, "%s: want a string or a list of strings", name)
		}
		if err := set(flags, name, strings.Join(words, ",")); err != nil {
			return f.errorAt(s.value, "%s: %v", name, err)
		}
	}
	return nil
}

// Excludes reports whether a glob matches a file, or a folder above it.
func (f *File) Excludes(file string) bool {
	rel, err := filepath.Rel(filepath.Dir(f.Path), file)
	if err != nil || len(f.exclude) == 0 {
		return false
	}
	for name := filepath.ToSlash(rel); path.Base(name) != ".."; name = path.Dir(name) {
		if slices.ContainsFunc(f.exclude, func(glob string) bool { return glob == name || doublestar.MatchUnvalidated(glob, name) }) {
			return true
		}
		if name == "." {
			break
		}
	}
	return false
}

func (f *File) errorAt(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", f.Path, n.Line, fmt.Sprintf(format, args...))
}
