package progen

import (
	"fmt"
	"go/format"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The files of a program, relative to its folder. Only some have a library.
const (
	MainFile    = "case.go"
	LibraryFile = libraryName + "/" + libraryName + ".go"

	libraryName = "lib"
)

// Files returns the program's source, as a folder dir of the given module.
// That must have the packages rig and internal/zerocopy.
func (p Program) Files(module, dir string) (map[string][]byte, error) {
	d, err := p.write()
	if err != nil {
		return nil, err
	}
	imports := append([]string{module + "/rig", module + "/internal/zerocopy", path.Join(module, dir, libraryName)}, standardImports...)
	files := map[string][]byte{}
	files[MainFile], err = d.main.format("program", imports)
	if err != nil {
		return nil, err
	}
	if len(d.library.decls) > 0 {
		files[LibraryFile], err = d.library.format(libraryName, imports)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

var standardImports = []string{
	"bufio", "bytes", "compress/gzip", "container/list", "context", "crypto/sha256", "crypto/tls", "errors", "fmt", "hash/crc32", "io",
	"log", "maps", "net", "net/http", "os", "path/filepath", "reflect", "slices", "sync", "sync/atomic", "syscall", "time",
}

// A source is the declarations of one file.
type source struct{ decls []string }

// declare adds a declaration, unless it is there: a part may be used twice.
func (s *source) declare(decl string) {
	if decl != "" && !slices.Contains(s.decls, decl) {
		s.decls = append(s.decls, decl)
	}
}

var qualifier = regexp.MustCompile(`\b([a-z0-9]+)\.[A-Z]`)

// format returns the file, with those of the imports that it uses.
func (s *source) format(pkg string, imports []string) ([]byte, error) {
	body := strings.Join(s.decls, "\n\n")
	used := map[string]bool{}
	for _, m := range qualifier.FindAllStringSubmatch(body, -1) {
		if i := slices.IndexFunc(imports, func(p string) bool { return path.Base(p) == m[1] }); i >= 0 {
			used[`"`+imports[i]+`"`] = true
		}
	}
	text := "package " + pkg + "\n\n"
	if len(used) > 0 {
		text += "import (\n" + strings.Join(slices.Sorted(maps.Keys(used)), "\n") + "\n)\n\n"
	}
	formatted, err := format.Source([]byte(text + body + "\n"))
	if err != nil {
		return nil, fmt.Errorf("%w in\n%s", err, text+body)
	}
	return formatted, nil
}

var sigil = regexp.MustCompile(`[\^~][a-z]`)

func private(code string) string {
	return sigil.ReplaceAllStringFunc(code, func(s string) string { return s[1:] })
}

func exported(code, qualifier string) string {
	return sigil.ReplaceAllStringFunc(code, func(s string) string {
		if s[0] == '~' {
			return qualifier + capitalize(s[1:])
		}
		return capitalize(s[1:])
	})
}

func capitalize(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
